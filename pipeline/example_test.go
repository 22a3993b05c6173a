package pipeline_test

import (
	"context"
	"fmt"
	"os"

	"github.com/joblake/joblake/pipeline"
)

func ExampleRun() {
	lake, err := os.MkdirTemp("", "lake")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer os.RemoveAll(lake)

	options := pipeline.Options{Archives: []string{"../testdata/tiny/archive"}, Lake: lake}
	for range 2 {
		summary, err := pipeline.Run(context.Background(), options)
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(summary.EventsAdded, "events added,", summary.JobsUpdated, "jobs updated")
	}
	// Output:
	// 25 events added, 5 jobs updated
	// 0 events added, 0 jobs updated
}
