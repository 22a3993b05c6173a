package condorjson

import (
	"fmt"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/formattest"
)

func TestPiecesKeepTheAutumnHour(t *testing.T) {
	formattest.Pieces(t, Format, formattest.AutumnAndNewYear(func(job int, wall time.Time) string {
		return fmt.Sprintf(`{"EventTypeNumber":13,"Cluster":%d,"Proc":0,"EventTime":%q,"Inner":[`+"\n{\"a\":1},\n{\"b\":2}]}\n",
			job, wall.Format("2006-01-02T15:04:05"))
	}), "Europe/Berlin")
}
