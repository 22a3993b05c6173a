package load_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// renameLimit fails every rename of a Parquet file.
type renameLimit struct{ load.SystemDisk }

func (renameLimit) Rename(from, to string) error {
	if filepath.Ext(to) == ".parquet" {
		return os.ErrPermission
	}
	return os.Rename(from, to)
}

func lockCluster(t *testing.T, dir string, disk load.Disk) *load.Cluster {
	t.Helper()
	lake, err := load.Prepare(dir, 1, disk)
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := lake.Lock("lab")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

// commitJob makes one job the only row of jobs. Like a task, it writes the file
// knowing only where staging is.
func commitJob(t *testing.T, cluster *load.Cluster, id string) error {
	t.Helper()
	rows := load.NewEncoder(schemas.Jobs.Table)
	rows.Append(schemas.Row(schemas.Jobs.Pack(nil, &schemas.Job{JobID: id})))
	marshalled, marshalErr := rows.Marshal()
	writer, createErr := cluster.Staging().Create(load.SystemDisk{}, schemas.Jobs.Table, "2025-01", "2025-01-01")
	if err := errors.Join(marshalErr, createErr, writer.Write(marshalled), writer.Close()); err != nil {
		t.Fatal(err)
	}
	commit := cluster.Begin()
	commit.Replace(cluster.Files(schemas.Jobs.Table), writer.Staged())
	return commit.Finish([]byte("after "+id), load.Inventory{})
}

func wantJob(t *testing.T, cluster *load.Cluster, id string) {
	t.Helper()
	var ids []string
	for _, file := range cluster.Files(schemas.Jobs.Table) {
		err := load.Scan(schemas.Jobs, file, load.Query{}, func(job *schemas.Job) error {
			ids = append(ids, job.JobID)
			return nil
		})
		if err := errors.Join(err, file.Check(schemas.Jobs.Table)); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(ids, []string{id}) || string(cluster.State()) != "after "+id || len(cluster.Flaws()) > 0 {
		t.Errorf("jobs %v, state %q, flaws %v; want job %s", ids, cluster.State(), cluster.Flaws(), id)
	}
}

func TestTheNextLockFinishesAnInterruptedCommit(t *testing.T) {
	dir := t.TempDir()
	cluster := lockCluster(t, dir, load.SystemDisk{})
	if err := commitJob(t, cluster, "1"); err != nil {
		t.Fatal(err)
	}
	wantJob(t, cluster, "1")
	cluster.Close()

	cluster = lockCluster(t, dir, renameLimit{})
	if err := commitJob(t, cluster, "2"); !errors.Is(err, os.ErrPermission) || !cluster.IsCommitting() {
		t.Fatalf("got %v", err)
	}
	cluster.Close()
	wantJob(t, lockCluster(t, dir, load.SystemDisk{}), "2")
}

func TestADroppedClusterLeavesNoFolder(t *testing.T) {
	dir := t.TempDir()
	cluster := lockCluster(t, dir, load.SystemDisk{})
	err := errors.Join(commitJob(t, cluster, "1"), cluster.Drop())
	tables, _ := filepath.Glob(filepath.Join(dir, "*/cluster=lab"))
	state, _ := filepath.Glob(filepath.Join(dir, "_etl/[cr]*/*"))
	if err != nil || len(tables)+len(state) > 0 {
		t.Errorf("got %v, and left %v and %v", err, tables, state)
	}
}

// An earlier release renamed files over their predecessors, in phases.
func TestTheJournalOfAnEarlierReleaseIsFinished(t *testing.T) {
	dir := t.TempDir()
	for path, text := range map[string]string{
		"jobs/cluster=lab/submit_month=2025-01/2025-01-01.parquet": "old", "jobs/cluster=lab/submit_month=2024-12/2024-12-01.parquet": "gone",
		"_etl/clusters/lab/staging/A": "new", "_etl/clusters/lab/staging/B": "added",
		"_etl/clusters/lab/journal.json": `{"phases":[null,[
			{"action":"remove","target":"jobs/cluster=lab/submit_month=2024-12/2024-12-01.parquet"},
			{"action":"make-way","staged":"_etl/clusters/lab/staging/A","target":"jobs/cluster=lab/submit_month=2025-01/2025-01-01.parquet"}],null,[
			{"action":"install","staged":"_etl/clusters/lab/staging/A","target":"jobs/cluster=lab/submit_month=2025-01/2025-01-01.parquet"},
			{"action":"install","staged":"_etl/clusters/lab/staging/B","target":"jobs/cluster=lab/submit_month=2025-02/2025-02-01.parquet"}],null]}`,
	} {
		path = filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	cluster := lockCluster(t, dir, load.SystemDisk{})
	var got []string
	for _, file := range cluster.Files(schemas.Jobs.Table) {
		text, _ := os.ReadFile(file.Path)
		got = append(got, file.Name+" "+string(text))
	}
	if want := []string{"2025-01-01 new", "2025-02-01 added"}; !slices.Equal(got, want) || cluster.IsCommitting() {
		t.Errorf("got %v, want %v", got, want)
	}
}
