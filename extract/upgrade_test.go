package extract_test

import (
	"slices"
	"testing"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/extract/internal/formattest"
	"github.com/joblake/joblake/schemas"
)

type row = formattest.Row

// upgrade is an event as an earlier release stored it, and some columns that it must then have.
type upgrade struct {
	stored schemas.Event
	want   row
}

func attrs(keysAndValues ...string) (list []schemas.Attr) {
	for pair := range slices.Chunk(keysAndValues, 2) {
		list = append(list, schemas.Attr{Key: pair[0], Value: pair[1]})
	}
	return list
}

// checkUpgrades also wants a second call to change nothing.
func checkUpgrades(t *testing.T, format string, upgrades map[string]upgrade) {
	for name, u := range upgrades {
		t.Run(name, func(t *testing.T) {
			u.stored.SourceFormat = format
			for range 2 {
				extract.FillFromAttrs(&u.stored)
				formattest.Want(t, u.stored, u.want)
			}
		})
	}
}

func TestUpgradingLinesOfTheController(t *testing.T) {
	checkUpgrades(t, "slurmctld", map[string]upgrade{
		"a kill request": {
			schemas.Event{EventSubtype: schemas.SubtypeKillRequest, Attrs: attrs("uid", "5002")},
			row{"cancelled_by": "5002", "attrs.uid": "NULL"},
		},
		"a hold is no cancellation": {
			schemas.Event{EventSubtype: "hold", Attrs: attrs("uid", "5002")},
			row{"cancelled_by": "NULL", "attrs.uid": "5002"},
		},
		"a kill":    {schemas.Event{Reason: "on failed node kelp03"}, row{"failed_host": "kelp03"}},
		"a requeue": {schemas.Event{Reason: "due to failure of node kelp04 (down)"}, row{"failed_host": "kelp04"}},
		"no node":   {schemas.Event{Reason: "due to node failure"}, row{"failed_host": "NULL"}},
	})
}

func TestUpgradingRowsOfSacct(t *testing.T) {
	checkUpgrades(t, "sacct", map[string]upgrade{
		"names": {
			schemas.Event{RecordKind: schemas.KindSacct, Attrs: attrs(
				"Reservation", "course", "WCKey", "*fit", "Reason", "Priority", "State", "CANCELLED by 5002")},
			row{"reservation": "course", "wckey": "fit", "wait_reason": "Priority", "cancelled_by": "5002", "attrs.WCKey": "NULL"},
		},
		"a pattern beside its path": {
			schemas.Event{Attrs: attrs("stderr", "/a/%j.err", "stderr_expanded", "/a/7.err")},
			row{"stderr_path": "/a/7.err", "attrs.stderr": "/a/%j.err"},
		},
		"usage": {
			schemas.Event{Attrs: attrs("TRESUsageInTot", "gres/gpumem=2K,gres/gpuutil=150", "ConsumedEnergy", "52.50K")},
			row{"gpu_memory_bytes": "2048", "peak_busy_gpus": "1.5", "energy_joules": "52500"},
		},
		"NO_VAL": {
			schemas.Event{Billing: schemas.FloatOf(4294967294), AllocCPUs: schemas.IntOf(4294967294)},
			row{"billing": "NULL", "alloc_cpus": "NULL", "attrs.billing": "4294967294", "doubts": "impossible_value"},
		},
	})
}

func TestUpgradingJobAds(t *testing.T) {
	checkUpgrades(t, "htcondor-ads", map[string]upgrade{
		"new columns": {
			schemas.Event{Attrs: attrs("DAGManJobId", "9", "RequestDisk", "10", "MATCH_GLIDEIN_Site", "reef", "Rank", "0")},
			row{"dag_id": "9.0", "request_disk_bytes": "10240", "grid_site": "reef", "attrs.DAGManJobId": "NULL", "attrs.Rank": "0"},
		},
		"the job's own code of success": {
			schemas.Event{State: schemas.Failed, ExitCode: schemas.IntOf(3), Attrs: attrs("JobSuccessExitCode", "3")},
			row{"state": "completed", "exit_code": "3"},
		},
		"memory that was never measured": {schemas.Event{MemoryBytes: schemas.IntOf(0)}, row{"memory_bytes": "NULL"}},
	})
}
