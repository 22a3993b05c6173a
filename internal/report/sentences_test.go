package report

import (
	"testing"

	"github.com/joblake/joblake/internal/query/laketest"
	"github.com/joblake/joblake/schemas"
)

func TestAnOverdrawnAwardShowsWhatItLacksAndAnEmptyOneLacksNothing(t *testing.T) {
	l := lake{
		jobs:  []*laketest.Job{ran("2025-03-01", "ada", 10, 50, schemas.Completed)},
		files: map[string]string{"allocations.csv": "name,user,from,to,core_hours\nA,ada,2025-03-01,2025-12-31,200\nB,ben,2025-03-01,2025-12-31,0\n"},
	}
	wantText(t, l.report(t, "2025-03", "2025-03"), "|200|500|250%|-300|", "The award A is used up.", "!short too", "!may be wrong")
	l.files["allocations.csv"] = "name,from,to,core_hours\nA,2025-01-01,2025-12-31,600\n"
	wantText(t, l.report(t, "2025-03", "2025-03"), "The award A runs out on", "Its balance may be wrong (before logs).")
}

func TestSteadyUsageIsNoChangeWhileTheLastDayIsNotOver(t *testing.T) {
	// Each job holds its CPUs until 02:00 on the 3rd, or far beyond.
	now := ran("2025-03-01", "ada", 50, 10, schemas.Completed)
	for day, name := range map[string]string{"2024-03-01": "March 2024", "2025-02-01": "February 2025"} {
		l := lake{jobs: []*laketest.Job{ran(day, "ada", 200, 10, schemas.Completed), now}}
		wantText(t, l.report(t, "2025-03", "2025-03"), "|Core hours|500|as before|", "Compared with 1 to 3 "+name+" up to 02:00.", "!Usage was")
	}
	l := lake{jobs: []*laketest.Job{ran("2024-03-01", "ada", 200, 10, schemas.Completed), now}}
	wantText(t, l.report(t, "2025-03", "2025-03"), "ada: 240\nDaily mean a year before: 240|")
}

func TestEachClustersCapacityCountsOnlyWhileItHasLogs(t *testing.T) {
	l := lake{
		jobs:   []*laketest.Job{ran("2025-03-01", "ada", 31*24, 5, schemas.Completed)},
		others: []*laketest.Job{ran("2025-03-10", "ben", 48, 50, schemas.Completed)},
		files:  map[string]string{"capacity.csv": "cluster,cores\npool,10\nother,100\n"},
	}
	wantText(t, l.report(t, "2025-03", "2025-03"), "|CPUs allocated|50%|",
		"the logs of cluster other begin on 10 March 2025", "the logs of cluster other end on 12 March 2025")
	l.request.Each = "cluster"
	wantTextOf(t, l.report(t, "2025-03", "2025-03"), "pool", "|CPUs allocated|50%|", "!other")
}

func TestAChangeSaysThatAClusterIsNewAndBlamesNoDay(t *testing.T) {
	l := lake{
		jobs:    []*laketest.Job{ran("2025-02-01", "ada", 1, 5, schemas.Completed), ran("2025-03-31", "ada", 24, 5, schemas.Completed)},
		others:  []*laketest.Job{ran("2025-02-20", "ben", 1, 5, schemas.Completed), ran("2025-03-31", "ben", 24, 5, schemas.Completed)},
		request: Request{By: "day"},
	}
	wantText(t, l.report(t, "2025-03", "2025-03"), "than in February 2025.|The logs of cluster other begin on 20 February 2025.|")
}

func TestAUsersShareOfFailuresIsNotThatOfOneCause(t *testing.T) {
	jobs := []*laketest.Job{
		ran("2025-03-01", "ada", 4, 1, schemas.Timeout),
		ran("2025-03-02", "ben", 3, 1, schemas.Failed), ran("2025-03-03", "ben", 3, 1, schemas.OutOfMemory),
	}
	wantInMarch(t, jobs, nil, "|User ben has 60% of these hours, in 2 jobs. The costliest cause: timeout.")
	// The finding now counts jobs, so there are no hours to speak of.
	wantInMarch(t, append(jobs, ran("2025-03-04", "cyd", 100, 100, schemas.Completed)), nil, "75% of the jobs went wrong.", "!these hours")
}

func TestACaveatNamesNoClusterThatIsNamedAfterAUser(t *testing.T) {
	l := lake{
		jobs:    []*laketest.Job{ran("2025-03-01", "other", 1, 1, schemas.Completed)},
		others:  []*laketest.Job{ran("2025-03-01", "ben", 1, 1, schemas.Completed)},
		files:   map[string]string{"capacity.csv": "cluster,cores\npool,10\n"},
		request: Request{NoNames: true},
	}
	wantText(t, l.report(t, "2025-03", "2025-03"), "No size is known of (named after a user)", "!other")
}

func TestAJobIsOnThePageOfTheGroupThatHasItsHours(t *testing.T) {
	moved := laketest.Submitted("77", "ada", at("2025-02-27T00:00")).Ran(at("2025-03-02T00:00"), 5, 2, schemas.Failed)
	l := lake{
		jobs:    []*laketest.Job{moved, ranOn("04", "2", "ben")},
		files:   map[string]string{"groups.csv": "user,from,pi\nada,2025-03-01,new\n,,old\n"},
		request: Request{Each: "pi"},
	}
	r := l.report(t, "2025-03", "2025-03")
	wantTextOf(t, r, "new", "PI new", "1 of 1 job went wrong, with 100% of the core hours.", "That is job 77.")
	wantTextOf(t, r, "old", "|Jobs|1|", "!went wrong", "!|77|")
}
