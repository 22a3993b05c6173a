package interop

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestUsageEqualsTheViewThatHasTheSameRows(t *testing.T) {
	const (
		names = "day,cluster,job_key,user_name,qos,gpu_type,outcome"
		hours = "wall_hours, core_hours, gpu_hours, node_hours, billing_hours, lost_core_hours"
	)
	for _, lake := range []string{anyLake(), newLake(t, "testdata/amounts")} {
		for _, zone := range zones {
			file := filepath.Join(t.TempDir(), "usage.parquet")
			etl(t, "usage", "--lake", lake, "--timezone", zone, "--by", names, "--output", file)
			db := open(t, lake, "--timezone", zone)
			db.wantRows(fmt.Sprintf("SELECT %s, %s FROM '%s' ORDER BY %[1]s", names, hours, file),
				db.rows(fmt.Sprintf("SELECT %s, fsum(COLUMNS('_hours$')) FROM usage_detail GROUP BY ALL ORDER BY %[1]s", names)))
		}
	}
}

func TestAnExportHasTheLakesRows(t *testing.T) {
	dir, db := t.TempDir(), open(t, anyLake())
	etl(t, "export", dir, "--lake", anyLake())
	for _, table := range []string{"jobs", "attempts"} {
		db.wantRows(fmt.Sprintf("FROM '%s/%s.parquet' ORDER BY ALL", dir, table), db.rows("SELECT * EXCLUDE (submit_month) FROM "+table+" ORDER BY ALL"))
	}
}

func TestDAGNodesGivesDAGMansVerdict(t *testing.T) {
	const succeeds, fails = "(1) Normal termination (return value 0)", "(1) Normal termination (return value 1)"
	log := ""
	event := func(code int, id, text string) {
		log += fmt.Sprintf("%03d (%s.000) 2025-03-03 10:00:00 %s\n...\n", code, id, text)
	}
	for _, job := range []struct{ id, node, exit, post string }{
		{"11.000", "retried", fails, ""}, {"15.000", "retried", succeeds, ""},
		{"12.000", "half", succeeds, ""}, {"12.001", "half", fails, ""},
		{"13.000", "forgiven", fails, succeeds}, {"14.000", "refused", succeeds, fails}, {"16.000", "waiting", "", ""},
	} {
		event(0, job.id, "Job submitted from host: <192.0.2.1:9618>\n    DAG Node: "+job.node)
		if job.exit != "" {
			event(1, job.id, "Job executing on host: <192.0.2.2:9618>")
			event(5, job.id, "Job terminated.\n\t"+job.exit)
		}
		if job.post != "" {
			event(16, job.id, "POST Script terminated.\n\t"+job.post+"\n    DAG Node: "+job.node)
		}
	}
	open(t, newLake(t, logFile(t, log))).want("SELECT dag_node, tries, post_exit_code, result FROM dag_nodes ORDER BY 1",
		"forgiven|1|0|done", "half|1|NULL|failed", "refused|1|1|failed", "retried|2|NULL|done", "waiting|1|NULL|unfinished")
}
