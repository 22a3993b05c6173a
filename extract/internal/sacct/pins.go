package sacct

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// pin is the count that a column must have, since another column says the same.
// It tells the 4 of NCPUS from the 32 in a job called sweep|32|relu.
type pin struct {
	column int
	count  schemas.Int
}

// restatements lists the counts that another column restates. key is their name in a TRES list.
var restatements = [...]struct {
	count, other slurm.Field
	key          string
}{
	{slurm.CPUs, slurm.AllocTRES, "cpu"}, {slurm.Nodes, slurm.AllocTRES, "node"},
	{slurm.ReqCPUs, slurm.ReqTRES, "cpu"}, {slurm.ReqNodes, slurm.ReqTRES, "node"},
	// A job without an allocation shows its request.
	{slurm.CPUs, slurm.ReqTRES, "cpu"}, {slurm.Nodes, slurm.ReqTRES, "node"},
	{slurm.ElapsedSeconds, slurm.Elapsed, ""},
}

// pinCounts adds the pins that follow from the columns on which all readings
// agree, and reports whether there are any. A column's first pin counts.
func (f *fitter) pinCounts() bool {
	allocation, isAllocationKnown := f.agreedValue(slurm.AllocTRES)
	for _, restated := range restatements {
		other, isKnown := f.agreedValue(restated.other)
		isRequest := restated.other == slurm.ReqTRES && (restated.count == slurm.CPUs || restated.count == slurm.Nodes)
		if !isKnown || isRequest && (!isAllocationKnown || allocation != "") {
			continue
		}
		count := countIn(other, restated.key)
		for c, column := range f.layout.columns {
			if column.field == restated.count && count.Valid() {
				f.pins = append(f.pins, pin{c, count})
			}
		}
	}
	return len(f.pins) > 0
}

func (f *fitter) agreedValue(field slurm.Field) (value string, ok bool) {
	c := f.layout.indexOf(field)
	if c < 0 || !f.agreeOn(c) {
		return "", false
	}
	before, _ := f.starts(c)
	after, _ := f.starts(c + 1)
	if !f.layout.columns[c].shape.spans(f.layout.delimiter) {
		after = before
	}
	return record.Trim(strings.Join(f.fields[c+before:c+after+1], f.layout.delimiter)), true
}

// countIn returns the count of key in a TRES list, or without a key the seconds of a duration.
func countIn(text, key string) schemas.Int {
	if seconds := slurm.ParseDuration(text); key == "" && seconds.Valid() {
		return schemas.IntOf(int64(seconds.Value()))
	}
	for item := range strings.SplitSeq(text, ",") {
		if count, ok := strings.CutPrefix(item, key+"="); ok {
			return slurm.ParseCount(count)
		}
	}
	return schemas.Int{}
}
