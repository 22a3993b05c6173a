package slurm

import (
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestGPUsOutsideTheTRESLists(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"ReqGRES", "gpu:4", "4 NULL NULL"},
		{"ReqGRES", "PER_NODE:gpu:v100:2", "4 NULL NULL"},
		{"ReqGRES", "gpu:0", "0 0 NULL"},
		{"Gres", "GPU", "1 NULL NULL"},
		{"tres_per_node", "gres/gpu:a100", "2 NULL NULL"},
		{"tres_per_job", "gres:gpu:3", "3 NULL NULL"},
		{"tres_per_task", "gres/gpu=1", "NULL NULL true"},
		{"gres_detail", "gpu:a30:2(IDX:0,3),gpu:a30:1(IDX:1)", "NULL 3 NULL"},
		{"used_gres", "7696487:2", "NULL 2 NULL"},
		{"SubmitLine", "sbatch -p gpu --gres=gpu:2 fit.sh", "NULL NULL true"},
		{"SubmitLine", "/usr/bin/srun -N2 -G 2 fit", "NULL NULL true"},
		{"SubmitLine", "sbatch -p gpu --parsable fit.sh --gpus 2", "0 0 NULL"},
		{"SubmitLine", "sbatch --gpus=0 --wrap fit --gpus 2", "0 0 NULL"},
	} {
		event := schemas.Event{
			RecordKind: schemas.KindSacct, AllocNodes: schemas.IntOf(2), RequestGPUs: schemas.IntOf(0), AllocGPUs: schemas.IntOf(0),
			Attrs: []schemas.Attr{{Key: c.key, Value: c.value}},
		}
		fillGPUsFromAttrs(&event)
		if got := event.RequestGPUs.String() + " " + event.AllocGPUs.String() + " " + event.GPUsUncounted.String(); got != c.want {
			t.Errorf("%s=%s: asked, given and uncounted are %s, want %s", c.key, c.value, got, c.want)
		}
	}
}
