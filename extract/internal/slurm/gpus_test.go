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
		{"SubmitLine", "sbatch --gpus=0 --wrap fit", "0 0 NULL"},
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

func TestOptionsAskForGPUs(t *testing.T) {
	for command, want := range map[string]bool{
		"sbatch --time 90 --wrap ./fit.sh all --partition gpu --gpus 2": true,
		"sbatch --wrap=python fit.py -G2":                               true,
		"sbatch -o my logs/fit.out --gres=gpu:1 --wrap fit":             true,
		"sbatch -J my second try --gres gpu fit.sh":                     true,
		"sbatch --comment=for the paper --gpus-per-n=a100:2 fit.sh":     true,
		"sbatch -n1 : --gpus 2 fit.sh":                                  true,
		"srun -n1 ./feed --fast : --ntasks-per-gpu=2 ./fit":             true,
		"srun --wait 30 --tres-per-task=cpu=2,gres/gpu=1 fit":           true,

		"sbatch --time 90 fit --gpus 2":                    false,
		"sbatch -J fit fit.sh --gpus 2":                    false,
		"srun --unbuffered fit --gpus 2":                   false,
		"sbatch --wrap ./fit.sh gpu --partition gpu":       false,
		"sbatch --gres=shard:1 --gpu-freq=high fit.sh":     false,
		"python fit.py --gpus 2":                           false,
		"sbatch --gres-flags=enforce-binding -p gpu --- -": false,
	} {
		if got := optionsAskForGPUs(command); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
}
