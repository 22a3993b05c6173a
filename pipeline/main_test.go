package pipeline

import (
	"context"
	"log"
	"os"
	"testing"

	"go.uber.org/goleak"
)

// TestMain also serves as the program of a spread run's tasks.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != TaskArgument {
		goleak.VerifyTestMain(m)
		return
	}
	if failsOnPurpose(os.Args[2]) {
		log.Fatal("failing on purpose")
	}
	if err := RunTask(context.Background(), os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}
