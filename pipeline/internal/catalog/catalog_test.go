package catalog

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestACatalogOfManyChunksIsStoredWhole(t *testing.T) {
	stored := &Catalog{SlurmCluster: "north", Refusals: []Refusal{{JobID: "7", Reason: "too large"}}}
	for i := range 2*chunkLength + 1 {
		path := fmt.Sprint("log-", i)
		stored.Logs = append(stored.Logs, &Log{ID: path, Path: path, ResumePoint: &Totals{EndBytes: 9}})
		stored.Files = append(stored.Files, &File{Path: path, Logs: []int{i}})
	}
	state, err := stored.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Decode(state); err != nil || !reflect.DeepEqual(got, stored) {
		t.Errorf("it comes back changed, with error %v", err)
	}
	if _, err := Decode(state[:len(state)-1]); err == nil {
		t.Error("a state that is cut short was taken")
	}
}

func TestTheFirstReleasesStateIsRead(t *testing.T) {
	state, err := os.ReadFile("../../../testdata/lakes/v1/_etl/clusters/default/state.gob")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Decode(state); err != nil || len(got.Logs) != 2 || len(got.Files) != 2 {
		t.Errorf("got %+v, %v; want the two logs of testdata/tiny/archive", got, err)
	}
}

func TestAFileIsTheLongestLogThatItStartsWith(t *testing.T) {
	known := new(Catalog)
	identify := func(text string) (Content, int) {
		var fingerprint Fingerprint
		fingerprint.Reset(known.Index())
		for line := range strings.Lines(text) {
			_, _ = fingerprint.Write([]byte(line))
		}
		content, matches := fingerprint.Finish()
		if len(matches) == 0 {
			return content, NoMatch
		}
		return content, matches[len(matches)-1]
	}
	long := strings.Repeat("a line\n", maxHeadBytes)
	for _, text := range []string{"a line\n", long, "another\n"} {
		content, _ := identify(text)
		known.Add(&Log{Content: content})
	}
	for text, want := range map[string]int{"a line\n": 0, "a line\nmore\n": 0, long: 1, long + "more\n": 1, long[:len(long)-1]: 0, "a l": NoMatch} {
		if _, got := identify(text); got != want {
			t.Errorf("%d bytes: got log %d, want %d", len(text), got, want)
		}
	}
}
