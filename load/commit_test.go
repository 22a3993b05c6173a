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
	if err := errors.Join(marshalErr, createErr, writer.WriteMarshalled(marshalled), writer.Close()); err != nil {
		t.Fatal(err)
	}
	commit := cluster.Begin()
	commit.ReplaceStaged(schemas.Jobs.Table, cluster.Files(schemas.Jobs.Table), []load.StagedFile{writer.Staged()}, false)
	return commit.Finish([]byte("after " + id))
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
	if err := commitJob(t, cluster, "2"); !errors.Is(err, os.ErrPermission) || !cluster.Interrupted() {
		t.Fatalf("got %v", err)
	}
	cluster.Close()
	wantJob(t, lockCluster(t, dir, load.SystemDisk{}), "2")
}

func TestOnlyAClusterWithoutRowsIsAbandoned(t *testing.T) {
	for _, hasRows := range []bool{false, true} {
		dir := t.TempDir()
		cluster := lockCluster(t, dir, load.SystemDisk{})
		err := cluster.Begin().Finish(nil)
		if hasRows {
			err = errors.Join(err, commitJob(t, cluster, "1"))
		}
		err = errors.Join(err, cluster.Abandon())
		if folders, _ := filepath.Glob(filepath.Join(dir, "*/cluster=lab")); err != nil || len(folders) > 0 != hasRows {
			t.Errorf("with rows %v: folders %v, error %v", hasRows, folders, err)
		}
	}
}
