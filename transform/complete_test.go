package transform_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestPriorityAndConstraintsAreAsLastStated(t *testing.T) {
	const ran, none = " 90 COMPLETED submit=0 start=50 end=90 ", "job priority=NULL constraints=NULL\nattempt"
	foldtest.Check(t, []foldtest.Case{
		{"sacct", "sacct 7" + ran + "attrs.Priority=4120 attrs.Constraints=ib&fast", "job priority=4120 constraints=ib&fast\nattempt"},
		{"a header in lower case", "sacct 7" + ran + "attrs.priority=0 attrs.constraints=ib", "job priority=0 constraints=ib\nattempt"},
		{"values that sacct cut", "sacct 7" + ran + "attrs.Priority=42949+ attrs.Constraints=ib&fa+", none},
		{"Slurm's number for none", "sacct 7" + ran + "attrs.Priority=4294967294", none},
		{"the controller's log", "controller 7 0 submit attrs.InitPrio=73", "job priority=73"},
		{"polls", `
			controller 7 0 submit attrs.InitPrio=73
			snapshot 7 20 PENDING submit=0 attrs.Priority=900 attrs.Features=ib
			snapshot 7 40 PENDING submit=0 attrs.Priority=850 attrs.Features=ib|opa`, "job priority=850 constraints=ib|opa"},
		{"a final record that lacks them", `
			snapshot 7 60 RUNNING submit=0 start=50 attrs.Priority=900 attrs.Features=ib
			jobcomp 7` + ran, "job priority=900 constraints=ib\nattempt"},
		{"HTCondor", `job_ad 7.0 5 1 submit=0 attrs.JobPrio=-10 attrs.Requirements="TARGET.Memory > 9"`,
			`job priority=-10 constraints="TARGET.Memory > 9"`},
		{"OpenPBS", "pbs_accounting 7 0 Q attrs.Resource_List.select=2:ncpus=3 attrs.Resource_List.nodes=2:ppn=3", "job constraints=2:ncpus=3"},
		{"Torque", "pbs_accounting 7 0 Q attrs.Resource_List.nodes=1:ppn=4:ib", "job priority=NULL constraints=1:ppn=4:ib"},
		{"LSF", "lsb_acct 7 90 completed submit=0 start=50 attrs.resReq=select[ib]", "job constraints=select[ib]\nattempt"},
		{"Grid Engine", `ge_accounting 7 90 completed submit=0 start=50 attrs.priority=5 attrs.category="-l arch=lx-amd64"`,
			"job priority=5 constraints=\"-l arch=lx-amd64\"\nattempt"},
	})
}
