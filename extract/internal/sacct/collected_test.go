package sacct

import (
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

const (
	collectedStart = "# etl collect: sacct from 2025-03-01T00:00:00Z to 2025-03-02T00:00:00Z\nJobID|State|JobName|Submit|Priority\n"
	collectedRows  = `7|PENDING|a\x7cb\n666\x7cPENDING\\n|1740787200|1` + "\n8|PENDING|\"b|1740787201|1\n9|PENDING|c\"|1740787202|1\n"
	collectedWhole = collectedStart + collectedRows + "# etl collect: end, rows 3\n"
)

var collectedCases = map[string]formattest.Case{
	"escapes and quotes": {
		Text:   collectedWhole,
		Events: []formattest.Row{{"job_name": "a|b\n666|PENDING\\n"}, {"job_name": `"b`}, {"job_name": `c"`}},
	},
	"another dump between two": {
		Text: collectedWhole + "JobID,JobName,Submit\n10,a\\n,1740787200\n" + collectedWhole,
		Events: []formattest.Row{
			{"job_id": "7"}, {"job_id": "8"}, {"job_id": "9"}, {"job_name": `a\n`}, {"job_id": "7"}, {"job_id": "8"}, {"job_id": "9"},
		},
	},
	"a damaged row costs no other": {
		Text:    collectedStart + "6|PENDING|x\n" + collectedRows,
		Events:  []formattest.Row{{"job_id": "7"}, {"job_id": "8"}, {"job_id": "9"}},
		Rejects: []string{"does not fit its 5 columns"},
	},
}

func TestCollected(t *testing.T) { formattest.Cases(t, Format, collectedCases) }
func FuzzCollected(f *testing.F) { formattest.FuzzCases(f, Format, collectedCases) }
