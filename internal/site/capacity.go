package site

import (
	"cmp"
	"slices"
	"strings"
)

var (
	countColumns    = []string{"cores", "gpus"}
	capacityColumns = slices.Concat([]string{"cluster", "queue"}, dateColumns, countColumns)
)

// Capacity is capacity.csv. Package capacity says how its rows add up.
type Capacity struct{ Rows []CapacityRow }

// CapacityRow is some cores and GPUs that a cluster has, or lacks if they are negative.
type CapacityRow struct {
	// Until is the first moment at which it no longer counts.
	From, Until Moment
	// Queue may be "".
	Cluster, Queue string
	Cores, GPUs    int64
}

func readCapacity(s *sheet) (*Capacity, error) {
	if err := s.refuseOtherColumns(capacityColumns); err != nil {
		return nil, err
	}
	if !slices.Contains(s.header.cells, "cluster") {
		return nil, s.errorf(s.header.line, "there is no column cluster; add it, with the names that etl status shows")
	}
	moments, err := s.readMoments()
	if err != nil {
		return nil, err
	}
	c, marks := new(Capacity), s.decimalMarks(countColumns)
	for i, r := range s.rows {
		cluster, queue := s.cell(r, "cluster"), s.cell(r, "queue")
		if cluster == "" {
			return nil, s.errorf(r.line, "the row names no cluster; give one that etl status shows")
		}
		if strings.Contains(cluster+queue, "*") {
			return nil, s.errorf(r.line, "capacity takes no *; give a row to each cluster and queue")
		}
		cores, coresErr := s.readNumber(r, "cores", marks, true)
		gpus, gpusErr := s.readNumber(r, "gpus", marks, true)
		if err := cmp.Or(coresErr, gpusErr); err != nil {
			return nil, err
		}
		c.Rows = append(c.Rows, CapacityRow{moments[i][0], moments[i][1], cluster, queue, cores.IntPart(), gpus.IntPart()})
	}
	return c, nil
}
