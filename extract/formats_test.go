package extract_test

import (
	"testing"

	"github.com/joblake/joblake/extract"
)

func TestEveryReaderCountsInTheVersionOfOtherFiles(t *testing.T) {
	sum := 0
	for _, format := range extract.Formats() {
		version := extract.ReaderVersion(format)
		if version < 1 {
			t.Errorf("%s has version %d", format, version)
		}
		sum += version
	}
	if got := extract.ReaderVersion(""); got != sum {
		t.Errorf("files of no one format have version %d, want %d", got, sum)
	}
}
