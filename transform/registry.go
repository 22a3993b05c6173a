package transform

import (
	"fmt"

	"github.com/joblake/joblake/schemas"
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

// findScheduler returns a scheduler's place in the registry.
func findScheduler(name string) (index uint8, known bool) {
	for i, scheduler := range &schedulers {
		if scheduler.Name == name {
			return uint8(i), true
		}
	}
	return 0, false
}

// otherScheduler has no rules. It serves the events of an unknown scheduler until [GroupOf] refuses them.
var otherScheduler = fold.Scheduler{
	Rank:     func(*schemas.Event) int { return 0 },
	HasPlace: func(*schemas.Event) bool { return false },
	Part:     func(string) uint32 { return 0 },
}

func schedulerOf(e *schemas.Event) *fold.Scheduler {
	if index, known := findScheduler(e.Scheduler); known {
		return schedulers[index]
	}
	return &otherScheduler
}

func unknownScheduler(name, jobID string) error {
	return fmt.Errorf("job %q has the unknown scheduler %q; if a later release wrote it, use that release", jobID, name)
}
