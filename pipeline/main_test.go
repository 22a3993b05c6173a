package pipeline_test

import (
	"context"
	"flag"
	"log"
	"os"
	"runtime/debug"
	"testing"

	"go.uber.org/goleak"

	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/internal/spread"
)

// TestMain also serves as the program of a spread run's tasks.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != spread.Argument {
		// Thousands of tiny runs would otherwise spend a third of their CPU on collecting and remapping buffers.
		flag.Parse()
		if flag.Lookup("test.bench").Value.String() == "" {
			debug.SetGCPercent(800)
		}
		goleak.VerifyTestMain(m)
		return
	}
	if failsOnPurpose(os.Args[2]) {
		log.Fatal("failing on purpose")
	}
	if err := pipeline.RunTask(context.Background(), os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}
