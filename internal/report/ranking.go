package report

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
)

const rankedRows = 10

type rankedJob struct {
	schemas.Job
	cluster string
	score   float64
}

// ranking keeps the jobs with the highest scores, and counts all it is offered.
type ranking struct {
	top     []rankedJob
	offered int64
}

func (r *ranking) offer(cluster string, job *schemas.Job, score float64) {
	r.offered++
	place := len(r.top)
	for place > 0 && cmp.Or(cmp.Compare(score, r.top[place-1].score), cmp.Compare(r.top[place-1].JobKey, job.JobKey)) > 0 {
		place--
	}
	if place < rankedRows {
		// Packing copies the job's text, which would keep its row group in memory.
		ranked := rankedJob{cluster: cluster, score: score}
		schemas.Jobs.Unpack(schemas.Row(schemas.Jobs.Pack(nil, job)), &ranked.Job)
		r.top = slices.Insert(r.top[:min(len(r.top), rankedRows-1)], place, ranked)
	}
}

func (r *ranking) merge(other ranking) {
	for i := range other.top {
		r.offer(other.top[i].cluster, &other.top[i].Job, other.top[i].score)
	}
	r.offered += other.offered - int64(len(other.top))
}
