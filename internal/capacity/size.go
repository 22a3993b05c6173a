package capacity

import (
	"slices"
	"time"

	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// typedRow is a row of capacity.csv, in the zone of a question.
type typedRow struct {
	span
	queue       string
	cores, gpus int64
}

func (r typedRow) isPositive() bool { return r.cores > 0 || r.gpus > 0 }

func typedRows(file *site.Capacity, cluster string, zone *time.Location) (rows []typedRow) {
	if file == nil {
		return nil
	}
	for _, row := range file.Rows {
		if row.Cluster == cluster {
			rows = append(rows, typedRow{spanOf(row.From.In(zone), row.Until.In(zone)), row.Queue, row.Cores, row.GPUs})
		}
	}
	return rows
}

// sizes is how large a cluster and its queues were.
type sizes struct {
	cores, gpus, nodes level
	typed              []typedRow
	// byQueue has the cores and GPUs of each queue that a positive row names.
	byQueue map[string][2]level
}

// newSizes takes the size from capacity.csv if that has a positive row, and else from Slurm.
// Negative rows subtract from either.
func newSizes(typed []typedRow, registered []*record) sizes {
	s := sizes{typed: typed, byQueue: map[string][2]level{}}
	isTyped := slices.ContainsFunc(typed, typedRow.isPositive)
	cores, gpus := wholeCluster(typed, coresOf), wholeCluster(typed, gpusOf)
	var nodes []part
	for _, r := range registered {
		nodes = appendKnown(nodes, r.span, r.nodes)
		if !isTyped {
			cores, gpus = appendKnown(cores, r.span, r.cpus), appendKnown(gpus, r.span, r.gpus)
		}
	}
	s.cores, s.gpus = levelOf(cores), levelOf(gpus)
	s.nodes = levelOf(nodes)
	for _, row := range typed {
		if _, isDone := s.byQueue[row.queue]; !isDone && row.queue != "" && row.isPositive() {
			s.byQueue[row.queue] = s.addUp([]string{row.queue})
		}
	}
	return s
}

func coresOf(row typedRow) int64 { return row.cores }

func gpusOf(row typedRow) int64 { return row.gpus }

func appendKnown(parts []part, during span, count schemas.Int) []part {
	if !count.Valid() {
		return parts
	}
	return append(parts, part{during, count.Value()})
}

// wholeCluster returns the parts of one resource. Queues may share nodes, so they add up to
// the cluster only if no positive row is without a queue.
func wholeCluster(rows []typedRow, countOf func(typedRow) int64) (parts []part) {
	isStated := slices.ContainsFunc(rows, func(row typedRow) bool { return row.queue == "" && countOf(row) > 0 })
	for _, row := range rows {
		if count := countOf(row); count < 0 || count > 0 && (row.queue == "" || !isStated) {
			parts = append(parts, part{row.span, count})
		}
	}
	return parts
}

// levels returns those of some queues together, or with none those of the whole cluster.
func (s *sizes) levels(queues []string) (cores, gpus level) {
	both := [2]level{s.cores, s.gpus}
	if len(queues) == 1 {
		both = s.byQueue[queues[0]]
	} else if len(queues) > 1 {
		both = s.addUp(queues)
	}
	return both[0], both[1]
}

// addUp returns the cores and GPUs of some queues, which never have more than the whole cluster.
func (s *sizes) addUp(queues []string) [2]level {
	of := func(countOf func(typedRow) int64) level {
		var parts []part
		for _, row := range s.typed {
			if countOf(row) != 0 && slices.Contains(queues, row.queue) {
				parts = append(parts, part{row.span, countOf(row)})
			}
		}
		return levelOf(parts)
	}
	return [2]level{of(coresOf).atMost(s.cores), of(gpusOf).atMost(s.gpus)}
}
