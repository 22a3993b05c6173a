package pipeline_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/schemas"
)

var (
	onAlpha = hourJob{job: 1, cpus: 4, cluster: "alpha"}
	onBeta  = hourJob{job: 1, cpus: 8, cluster: "beta"}
)

// wantJobs takes each job as its cluster, id and CPUs.
func wantJobs(t *testing.T, lake string, want ...string) {
	t.Helper()
	jobs, partitions := rowsOf(t, lake, schemas.Jobs)
	var got []string
	for i, job := range jobs {
		got = append(got, fmt.Sprint(filepath.Dir(partitions[i]), " ", job.JobID, " ", job.AllocCPUs.Value()))
	}
	if !slices.Equal(got, want) {
		t.Errorf("jobs %q, want %q", got, want)
	}
	wantSound(t, lake)
}

func TestRecordsGoToTheClusterThatHoldsTheirName(t *testing.T) {
	both := archiveOf(t, dumpOf(onBeta, onAlpha))
	lake := t.TempDir()
	summary := mustRun(t, lake, both, Options{Hooks: Hooks{Now: tomorrow}})
	if !slices.Equal(summary.Clusters, []string{"alpha", "beta"}) || summary.EventsAdded != 2 || summary.FilesSeen != 1 || summary.LeftOut != 0 {
		t.Errorf("summary: %+v", summary)
	}
	wantJobs(t, lake, "alpha 1 4", "beta 1 8")
	if idle := mustRun(t, lake, both, Options{Hooks: Hooks{Now: tomorrow}}); len(idle.Clusters) != 2 || idle.BytesRead != 0 || idle.FilesUnchanged != 1 {
		t.Errorf("idle run: %+v", idle)
	}
	if next := mustRun(t, lake, archiveOf(t, dumpOf(hourJob{job: 2, cluster: "beta"})), Options{}); next.Cluster != "beta" {
		t.Errorf("a dump of one cluster: %+v", next)
	}
	wantJobs(t, lake, "alpha 1 4", "beta 1 8", "beta 2 4")

	lake = newLake(t, map[string]string{"log": dumpOf(onAlpha)}, Options{Cluster: "hpc"})
	mustRun(t, lake, both, Options{})
	wantJobs(t, lake, "beta 1 8", "hpc 1 4")
}

func TestStandardInputIsSortedToo(t *testing.T) {
	lake := t.TempDir()
	mustRun(t, lake, "-", Options{Stdin: strings.NewReader(dumpOf(onBeta, onAlpha))})
	wantJobs(t, lake, "alpha 1 4", "beta 1 8")
}

func TestAChosenClusterTakesOnlyItsOwnRecords(t *testing.T) {
	both, lake := archiveOf(t, dumpOf(onBeta, onAlpha)), t.TempDir()
	if summary := mustRun(t, lake, both, Options{Cluster: "beta"}); summary.EventsAdded != 1 || summary.LeftOut != 1 {
		t.Errorf("summary: %+v", summary)
	}
	wantJobs(t, lake, "beta 1 8")
}

func TestSlurmClustersNeverMerge(t *testing.T) {
	holdsAlpha := newLake(t, map[string]string{"log": dumpOf(onAlpha)}, Options{Cluster: "hpc"})
	holdsNoSlurm := newLake(t, map[string]string{"log": otherLog}, Options{Cluster: "pool1"})
	mustRun(t, holdsNoSlurm, archiveOf(t, yearlessLog), Options{Cluster: "pool2"})
	for name, c := range map[string]struct {
		lake, cluster, words string
		files                map[string]string
	}{
		"a name that is neither":        {t.TempDir(), "hpc", "alpha, beta", map[string]string{"a": dumpOf(onAlpha, onBeta)}},
		"a cluster that holds another":  {holdsAlpha, "hpc", "alpha, beta", map[string]string{"a": dumpOf(onBeta)}},
		"records that name no cluster":  {t.TempDir(), "", "--cluster", map[string]string{"a": dumpOf(onAlpha, onBeta), "b": otherLog}},
		"several clusters, and no name": {holdsNoSlurm, "", "pool1, pool2", map[string]string{"a": otherLog}},
	} {
		t.Run(name, func(t *testing.T) {
			err := wantRefusal(t, c.lake, newArchive(t, c.files), Options{Cluster: c.cluster}, c.words)
			if !errors.As(err, new(*pipeline.UsageError)) {
				t.Errorf("%v is not wrong use", err)
			}
		})
	}
	mustRun(t, holdsNoSlurm, archiveOf(t, dumpOf(onBeta)), Options{})
	wantJobs(t, holdsNoSlurm, "beta 1 8", "pool1 8.0 0", "pool2 7.0 0")
}

func TestACutRecordNamesNoCluster(t *testing.T) {
	whole := dumpOf(hourJob{job: 1, cluster: "prairie"}, hourJob{job: 2, cluster: "prairie"})
	for _, cut := range []int{strings.Index(whole, "irie"), strings.LastIndex(whole, "irie")} {
		archive, lake := archiveOf(t, whole[:cut]), t.TempDir()
		mustRun(t, lake, archive, Options{})
		mustRun(t, lake, writeFiles(t, archive, map[string]string{"log": whole}), Options{})
		wantJobs(t, lake, "default 1 4", "default 2 4")
	}
}

func TestReplaceWithForceMendsAClusterThatTookTheWrongName(t *testing.T) {
	archive, lake := archiveOf(t, dumpOf(onBeta)), t.TempDir()
	mustRun(t, lake, archive, Options{Cluster: "alpha"})
	mustRun(t, lake, writeFiles(t, archive, map[string]string{"next": dumpOf(onAlpha)}), Options{Cluster: "alpha", Replace: true, Force: true})
	wantJobs(t, lake, "alpha 1 4")
}
