package query

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// folder is the jobs that one cluster has filed under one month, with their attempts.
type folder struct {
	jobs []load.File
	// stamps has a line for each file of both tables.
	stamps []byte
}

func (s Source) folders() (all []*folder) {
	type name struct{ cluster, month string }
	byName := map[name]*folder{}
	for _, table := range []*schemas.Table{schemas.Jobs.Table, schemas.Attempts.Table} {
		for _, file := range s.Files(table) {
			in := byName[name{file.Cluster, file.Month}]
			if in == nil {
				in = new(folder)
				byName[name{file.Cluster, file.Month}] = in
				all = append(all, in)
			}
			if table == schemas.Jobs.Table {
				in.jobs = append(in.jobs, file)
			}
			in.stamps = fmt.Appendln(in.stamps, file.Stamp())
		}
	}
	return all
}

// Stamps returns a text for each period that changes whenever its usage may have: a hash
// of the names and checksums of the files that a scan of it could read.
func (s Source) Stamps(periods []Period) (stamps []string) {
	folders, hash := s.folders(), xxh3.New()
	for _, period := range periods {
		hash.Reset()
		for _, folder := range folders {
			if slices.ContainsFunc(folder.jobs, period.mayHold) {
				_, _ = hash.Write(folder.stamps) // A hash takes all.
			}
		}
		stamps = append(stamps, fmt.Sprintf("%x", hash.Sum128().Bytes()))
	}
	return stamps
}
