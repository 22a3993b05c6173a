package gather

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/joblake/joblake/pipeline/internal/catalog"
)

// lessons holds what one file can teach about how to read another. If that
// comes too late for some file, the run reads them all again, so the rows never
// depend on which worker came first.
type lessons struct {
	logsByFirstLine func() map[uint64]*catalog.Log

	mutex sync.Mutex
	// years holds the earliest year guessed for each first line. Copying a log
	// can only make its modification time later.
	years map[uint64]int
	// onlySlurmCluster, if set, leaves out the records that name another.
	onlySlurmCluster string
	hasNews          bool
}

func newLessons(task Task) *lessons {
	l := &lessons{years: map[uint64]int{}}
	if strings.EqualFold(task.Catalog.SlurmCluster, task.Cluster) {
		l.onlySlurmCluster = task.Catalog.SlurmCluster
	}
	l.logsByFirstLine = sync.OnceValue(func() map[uint64]*catalog.Log {
		logs := map[uint64]*catalog.Log{}
		for _, log := range task.Catalog.Logs {
			if log.FirstLineHash != 0 {
				logs[log.FirstLineHash] = log
			}
		}
		return logs
	})
	return l
}

func (l *lessons) logStartingWith(firstLineHash uint64) *catalog.Log {
	return l.logsByFirstLine()[firstLineHash]
}

func (l *lessons) agreeOnYear(firstLineHash uint64, guess int) int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if earlier, ok := l.years[firstLineHash]; !ok || guess < earlier {
		l.years[firstLineHash], l.hasNews = guess, l.hasNews || ok
	}
	return l.years[firstLineHash]
}

// takeNews reports whether the files must be read again.
func (l *lessons) takeNews() (again bool) {
	again, l.hasNews = l.hasNews, false
	return again
}

// MixedClustersError is returned for records of several Slurm clusters.
type MixedClustersError struct {
	cluster, held string
	names         []string
}

func (e *MixedClustersError) Error() string {
	text := "the logs name several Slurm clusters"
	if e.held != "" {
		text = fmt.Sprintf("cluster %s holds records of %s, so that with the logs there are several Slurm clusters", e.cluster, e.held)
	}
	return fmt.Sprintf("%s: %s; load each with --cluster set to its own name", text, strings.Join(e.names, ", "))
}

// checkSlurmClusters keeps the records of different Slurm clusters apart,
// since their job ids would collide.
func (g *gathering) checkSlurmClusters() error {
	held, chosen := g.Catalog.SlurmCluster, strings.ToLower(g.Cluster)
	if held != "" {
		g.slurmClusters[held] = true
	}
	switch {
	case len(g.slurmClusters) <= 1:
	case held == "" && g.slurmClusters[chosen]:
		g.lessons.onlySlurmCluster, g.lessons.hasNews = chosen, true
	default:
		return &MixedClustersError{cluster: g.Cluster, held: held, names: slices.Sorted(maps.Keys(g.slurmClusters))}
	}
	return nil
}
