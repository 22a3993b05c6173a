package pipeline_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/joblake/joblake/load"
)

func TestSettingsThatAreNullAreEmpty(t *testing.T) {
	for _, text := range []string{`null`, `{"timezones": null, "invoices": {"xxh3": null}}`} {
		lake := writeFiles(t, t.TempDir(), map[string]string{"lake.json": text})
		mustRun(t, lake, archiveOf(t, dumpOf(hourJob{job: 1})), Options{})
		wantJobs(t, lake, "default 1 4")
	}
}

// A user without a pseudonym would stand for everyone whose records name no owner.
func TestAPolicyOrJournalThatLacksAValueIsRefused(t *testing.T) {
	const journal = "_etl/clusters/default/commit.json"
	archive, whole := archiveOf(t, otherLog), t.TempDir()
	mustRun(t, whole, archive, Options{})
	for _, edit := range []struct{ file, text string }{
		{"policy.json", `{"key": "k", "forgotten": [null]}`},
		{"policy.json", `{"key": "k", "forgotten": [{"pseudonym": "forgotten-0", "name_bytes": -1, "until": "2025-01-01T00:00:00Z"}]}`},
		{"policy.json", `{"key": "k", "forgotten": [{"pseudonym": "forgotten-0", "name_bytes": 3, "until": null}]}`},
		{"policy.json", `{"key": null, "forgotten": [{"pseudonym": "forgotten-0", "name_bytes": 3, "until": "2025-01-01T00:00:00Z"}]}`},
		{"policy.json", `{"pruned": {"month": "2025-01", "before": null}}`},
		{"policy.json", `{"pruned": {"month": null, "before": "2025-01-01T00:00:00Z"}}`},
		{journal, `{"moves": null}`},
		{journal, `{"moves": [null]}`},
	} {
		t.Run(edit.text, func(t *testing.T) {
			lake := writeFiles(t, copyLake(t, whole), map[string]string{edit.file: edit.text})
			_ = wantRefusal(t, lake, archive, Options{}, edit.file)
		})
	}
}

func TestAManifestWithoutFilesIsNotThatOfAnEmptyCluster(t *testing.T) {
	dir := newLake(t, map[string]string{"log": otherLog}, Options{})
	path := filepath.Join(dir, "_etl/clusters/default/manifest.json")
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, regexp.MustCompile(`"files":.*"inventory"`).ReplaceAll(text, []byte(`"files":null,"inventory"`)), 0o600))
	lake, err := load.Open(dir)
	must(t, err)
	c, err := lake.Inspect("default")
	must(t, err)
	defer c.Close()
	if !c.LacksManifest() {
		t.Error("the manifest was taken")
	}
}
