package parse

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/pipeline/internal/catalog"
)

// SlurmChoice says what to do with the names of Slurm clusters in records. The
// records of two must be kept apart, since their job ids would collide.
type SlurmChoice struct {
	// Sorted, if set, is the only name to load, in a run that sorts records into
	// several clusters of the lake. Every record must then have a name.
	Sorted string
	// MaySort answers records of several names, and none without, with [Output.MustSort].
	MaySort bool
	// MayRename lets the cluster give up the name that it holds, unless that is its own.
	MayRename bool
}

// ErrUnnamedRecords is returned if records are to be sorted by their Slurm cluster, and one names none.
var ErrUnnamedRecords = errors.New("a record names no Slurm cluster")

// SeveralClustersError is returned for records of several Slurm clusters.
type SeveralClustersError struct {
	// Names is sorted and in lower case.
	Names []string

	cluster, held string
}

func (e *SeveralClustersError) Error() string {
	names := strings.Join(e.Names, ", ")
	if e.held == "" {
		return fmt.Sprintf("the logs name several Slurm clusters: %s; load each with --cluster set to its own name", names)
	}
	return fmt.Sprintf("cluster %s holds records of %s, so that with the logs there are several Slurm clusters: %s; "+
		"load each with --cluster set to its own name, "+
		"or if %[1]s took the wrong name, load all its logs with --replace --force", e.cluster, e.held, names)
}

func heldSlurmCluster(in Input) string {
	if in.Slurm.MayRename && !strings.EqualFold(in.Catalog.SlurmCluster, in.Cluster) {
		return ""
	}
	return in.Catalog.SlurmCluster
}

// firstSlurmFilter returns the only name to load, as far as that is known before parsing.
func firstSlurmFilter(in Input) string {
	if held := heldSlurmCluster(in); in.Slurm.Sorted == "" && strings.EqualFold(held, in.Cluster) {
		return held
	}
	return in.Slurm.Sorted
}

func splitNames(joined string) []string {
	if joined == "" {
		return nil
	}
	return strings.Split(joined, ",")
}

// namesInPiece is the Slurm clusters that the records of one piece of a log name, in lower case.
type namesInPiece struct {
	// whole is from whole records, and hasUnnamed says that one of those names none.
	whole      []string
	hasUnnamed bool
	// cut is from a provisional record, and may be only the start of a name.
	cut string
}

func (n *namesInPiece) note(name string, isProvisional bool) {
	switch {
	case isProvisional:
		n.cut = strings.Clone(strings.ToLower(name))
	case name == "":
		n.hasUnnamed = true
	case !slices.ContainsFunc(n.whole, func(known string) bool { return strings.EqualFold(known, name) }):
		n.whole = append(n.whole, strings.Clone(strings.ToLower(name)))
	}
}

// slurmClusters is the names in the logs that a run was given, each list sorted.
type slurmClusters struct {
	// whole is from whole records, and cut from provisional ones.
	whole, cut []string
	hasUnnamed bool
	// wereLeftOutBefore says that a known log has records which an earlier run left to another cluster.
	wereLeftOutBefore bool
}

func findSlurmClusters(files []openedFile, in Input) (found slurmClusters) {
	whole, cut := map[string]bool{}, map[string]bool{}
	note := func(log *catalog.Log) {
		whole[log.SlurmClusters] = true
		found.hasUnnamed = found.hasUnnamed || log.HasUnnamed
	}
	noteKnown := func(log *catalog.Log) {
		note(log)
		if log.SlurmClusters != "" && log.SlurmClusters != in.Catalog.SlurmCluster {
			found.wereLeftOutBefore = true
		}
	}
	for _, file := range in.Files.Unchanged {
		for _, position := range file.Logs {
			noteKnown(in.Catalog.Logs[position])
		}
	}
	for _, file := range files {
		for _, result := range file.result.Logs {
			if result.Pass != 0 {
				note(result.Log)
				cut[result.CutSlurmCluster] = true
			} else if result.Known != catalog.NoMatch && !result.IsCopy {
				noteKnown(in.Catalog.Logs[result.Known])
			}
		}
	}
	for joined := range whole {
		found.whole = append(found.whole, splitNames(joined)...)
	}
	slices.Sort(found.whole)
	delete(cut, "")
	found.whole, found.cut = slices.Compact(found.whole), slices.Sorted(maps.Keys(cut))
	return found
}

// choose returns the name that the cluster will hold, and the only name to load
// if others must be left out. filter is the only name that was loaded so far.
func (c slurmClusters) choose(in Input, filter string) (held, only string, err error) {
	held = heldSlurmCluster(in)
	switch {
	case in.Slurm.Sorted != "" && c.hasUnnamed:
		return "", "", ErrUnnamedRecords
	case filter != "" && (held == "" || held == filter):
		return filter, filter, nil
	}

	names := slices.Concat(c.whole, splitNames(held), splitNames(filter))
	slices.Sort(names)
	names = slices.Compact(names)
	certain := slices.Clone(names)
	// A cut name counts only if it starts no other: "alp" may be the start of "alpha".
	for _, cut := range slices.Backward(c.cut) {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, cut) }) {
			names = append(names, cut)
		}
	}
	switch own := strings.ToLower(in.Cluster); {
	case len(names) <= 1 && len(certain) == 0:
		return in.Catalog.SlurmCluster, "", nil
	case len(names) == 1:
		return names[0], "", nil
	case held == "" && slices.Contains(names, own):
		return own, own, nil
	case held != "" && c.wereLeftOutBefore:
		return held, held, nil
	default:
		slices.Sort(names)
		return "", "", &SeveralClustersError{Names: names, cluster: in.Cluster, held: held}
	}
}
