package slurm_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

// The letters are those of "filename pattern" in sbatch's manual.
func TestPatternsInTheErrorFilesName(t *testing.T) {
	for _, c := range []struct{ id, pattern, want string }{
		{"128", "slurm-%j.err", "slurm-128.err"},
		{"128", "job%4j.out", "job0128.out"},
		{"128", "%2j-%12j", "128-0000000128"},
		{"128", "%u/%x.%J", "ann/align.128"},
		{"128", "100%%-%A", "100%-128"},
		{"128_4(131)", "%A_%3a.%j", "128_004.131"},
		{"128+1(129)", "%j", "129"},
		// The row cannot tell the node, the task of a plain job, or a raw id that no record gives.
		{"128", "%N-%a-%j", "%N-%a-128"},
		{"128_4", "%j.%a", "%j.4"},
		{"128_[4-9](128)", "%A_%a.%j", "128_%a.%j"},
		{"128", "%j-50%", "128-50%"},
		{"128", `a\%j`, `a\%j`},
	} {
		row := "sacct " + c.id + " 9 CANCELLED submit=0 end=9 elapsed=0 user=ann job_name=align stderr_path=" + c.pattern
		foldtest.Check(t, []foldtest.Case{{c.pattern, row, "job stderr_path=" + c.want}})
	}
	foldtest.Check(t, []foldtest.Case{
		{"a poll has the expanded path", `
			snapshot 7 5 PENDING submit=0 stderr_path=/w/cn1-7.err
			sacct 7 9 CANCELLED submit=0 end=9 elapsed=0 stderr_path=/w/%N-%j.err`, `job stderr_path=/w/cn1-7.err`},
		{"a poll of a range expands no task", `
			snapshot 7_[1-3](7) 5 PENDING submit=0 stderr_path=/w/7_4294967294.err
			sacct 7_[1-3](7) 9 CANCELLED submit=0 end=9 elapsed=0`, `job stderr_path=NULL`},
	})
}
