package transform

import (
	"fmt"

	"github.com/joblake/joblake/transform/internal/fold"
	"github.com/joblake/joblake/transform/internal/gridengine"
	"github.com/joblake/joblake/transform/internal/htcondor"
	"github.com/joblake/joblake/transform/internal/lsf"
	"github.com/joblake/joblake/transform/internal/pbs"
	"github.com/joblake/joblake/transform/internal/slurm"
)

// schedulers is the registry. A [Group] has room for 128.
var schedulers = [...]*fold.Scheduler{
	&htcondor.Scheduler,
	&slurm.Scheduler,
	&pbs.Scheduler,
	&lsf.Scheduler,
	&gridengine.Scheduler,
}

// settlesOwnZones is true for PBS, whose records mix exact and local times. Its reader finds the true zone in each.
func settlesOwnZones(s *fold.Scheduler) bool { return s == &pbs.Scheduler }

// findScheduler returns a scheduler's place in the registry.
func findScheduler(name string) (index uint8, known bool) {
	for i, scheduler := range &schedulers {
		if scheduler.Name == name {
			return uint8(i), true
		}
	}
	return 0, false
}

func unknownScheduler(name, jobID string) error {
	return fmt.Errorf("job %q has the unknown scheduler %q; if a later release wrote it, use that release", jobID, name)
}
