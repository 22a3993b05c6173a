package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestResizesCheckpointsAndBlamedHosts(t *testing.T) {
	lake := newLake(t, "testdata/amounts")
	db := open(t, lake)
	// 7200 has 3 nodes of 32 CPUs for 30 s, and then 1 for 5 s. Each CPU weighs 2.
	db.want("SELECT core_hours * 3600, billing_hours * 3600, node_hours * 3600 FROM usage_monthly WHERE account = 'resized'", "3040|6080|95")
	// 760.0 is evicted 45 s after a checkpoint, so it loses time but no attempt.
	db.want("SELECT job_id, lost_attempts, lost_wall_hours * 3600, lost_core_hours * 3600 FROM lost_work ORDER BY 1",
		"7230|1|11|22", "7231|1|20|40", "7232|1|30|30", "760.0|0|45|45")
	db.want("SELECT sum(lost_core_hours) * 3600 FROM usage_daily", "137")
	// 7200 has given up kelp02 and kelp04 when it ends, so only 7230 ends there.
	db.want(`SELECT host, attempts, failures, failure_rate, host_faults, failed_starts FROM host_failures
		WHERE host NOT IN ('kelp01', 'wn8.example.org', 'wn9.example.org') ORDER BY 1`,
		"kelp02|1|0|0|0|0", "kelp04|1|1|1|1|0", "kelp05|1|1|1|1|0", "kelp06|1|1|1|1|0", "kelp07|1|0|0|0|0", "kelp08|1|1|1|1|0",
		"wn41.example.org|0|0|NULL|0|1", "wn42.example.org|2|0|0|0|0")
	compareReports(t, lake, "UTC")
}

func TestALakeOfTheFirstReleaseHasTheHoursOfANewOne(t *testing.T) {
	const (
		hours   = "SELECT * EXCLUDE (cluster) FROM usage_daily WHERE cluster = '%s' ORDER BY ALL"
		lost    = "SELECT * EXCLUDE (cluster, job_key) FROM lost_work WHERE cluster = '%s' ORDER BY ALL"
		hosts   = "SELECT * EXCLUDE (cluster) FROM host_failures WHERE cluster = '%s' ORDER BY ALL"
		columns = "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = 'main' ORDER BY 1, ordinal_position"
	)
	lake := copyOf(t, "../testdata/lakes/v1", "lake")
	fresh, old := open(t, testLake()), open(t, lake)
	compare := func(db database) {
		t.Helper()
		db.wantRows(columns, fresh.rows(columns))
		for _, query := range []string{hours, lost, hosts} {
			db.wantRows(fmt.Sprintf(query, "default"), fresh.rows(fmt.Sprintf(query, "sample")))
		}
	}
	compare(old)
	compare(open(t, lake, "--copy"))
	// 4210.0 loses four days on 4 CPUs.
	old.want("SELECT sum(lost_core_hours), sum(billing_hours) > 0, sum(node_hours) > 0 FROM usage_monthly", "384|true|true")
	compareReports(t, lake, "UTC")

	etl(t, "run", "../testdata/tiny/archive", "--lake", lake)
	compare(old)
}

func TestTheViewsPassOverHiddenFiles(t *testing.T) {
	lake := copyOf(t, testLake(), "lake")
	files, _ := filepath.Glob(lake + "/jobs/cluster=hpc/*/*.parquet")
	for _, name := range []string{"._copy.parquet", "_copy.parquet"} {
		if err := os.Link(files[0], filepath.Join(filepath.Dir(files[0]), name)); err != nil {
			t.Fatal(err)
		}
	}
	open(t, lake).wantRows("SELECT count(*) FROM jobs", open(t, testLake()).rows("SELECT count(*) FROM jobs"))
}
