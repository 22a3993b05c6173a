package words

import "github.com/joblake/joblake/schemas"

// Doubt explains a value of jobs.doubts.
type Doubt struct {
	Doubt string `json:"doubt"`
	Says  string `json:"says"`
	Try   string `json:"try"`
}

var doubts = map[string]Doubt{
	schemas.DoubtAmbiguousTime: {
		Says: "A time lies in the hour that repeats when clocks go back, and nothing says which of the two is meant. " +
			"The shorter run time was taken, so the job may have run an hour longer.",
		Try: "Load a log with exact times for that night, such as a dump from etl collect.",
	},
	schemas.DoubtZoneConflict: {
		Says: "A log was read in the wrong time zone, as other times of the job or its stated run time show. " +
			"It is counted once, by its exact times or that run time. If no time is exact, it may lie some hours off.",
		Try: "Load that log again with --replace and the --timezone of the machine that wrote it.",
	},
	schemas.DoubtImpossibleValue: {
		Says: "A record holds a value that cannot be true, such as a start long before the submission. " +
			"It was left out, so hours may be missing.",
		Try: "Find the value in attrs of the job's events. Correct it in a copy of the log, and load that with --replace.",
	},
	schemas.DoubtSourcesDisagree: {
		Says: "Its records give different users, accounts, allocations or ends, and the larger value was taken. " +
			"Or two HTCondor access points had a job with this id at once, and their events are mixed up.",
		Try: "Compare the job's events and their conflicts, and load the log that is right with --replace. " +
			"Give each access point its own --cluster.",
	},
	schemas.DoubtRunaway: {
		Says: "Slurm's database shows it running over a day past its time limit, and no poll of the queue does, " +
			"so the database has probably missed its end. It is counted up to its limit.",
		Try: "Mend it with sacctmgr show runawayjobs. Then run etl collect, or load the output of sacct -j for this job.",
	},
}

// ExplainDoubt says what a doubt means, and what to do about it.
func ExplainDoubt(doubt string) Doubt {
	explained, known := doubts[doubt]
	if !known {
		explained = Doubt{Says: "The job's figures may be wrong.", Try: "Compare them with the scheduler's own."}
	}
	explained.Doubt = doubt
	return explained
}
