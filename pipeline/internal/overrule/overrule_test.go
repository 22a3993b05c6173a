package overrule_test

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/overrule"
	"github.com/joblake/joblake/pipeline/internal/steptest"
)

func TestLogsOverlapWhereTheyShareAJobAndNotJustItsID(t *testing.T) {
	lake := steptest.New(t)
	const start = "[2025-01-10T10:00:00.000] sched: Allocate JobId=9 NodeList=cn1 #CPUs=1 Partition=batch\n"
	lake.Load(map[string]string{
		"a": steptest.Header + steptest.Row("7_2", "9", "2025-01-10"), "b": start, "c": steptest.Header + steptest.Row("9", "9", "2025-06-10"),
	})
	logs := lake.Catalog.Logs
	lake.Request.Replace = true
	parsed := lake.Parse(nil)
	parsed.Changes, parsed.Events = parsed.Changes[:1], parsed.Events[:1]
	_, err := overrule.Run(t.Context(), lake.Cluster, parsed, lake.Request)
	if err == nil || !strings.Contains(err.Error(), "other records in "+logs[1].Path+";") {
		t.Errorf("got %v; want only b", err)
	}
}
