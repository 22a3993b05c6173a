package condorxml

import (
	"fmt"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/formattest"
)

func TestPiecesKeepTheAutumnHour(t *testing.T) {
	const ad = `<c><a n="EventTypeNumber"><i>13</i></a><a n="Cluster"><i>%d</i></a><a n="EventTime"><s>%s</s></a>
<a n="Inner"><l>
<c><a n="a"><i>1</i></a></c>
<c><a n="b"><i>2</i></a></c>
</l></a></c>
`
	formattest.Pieces(t, Format, formattest.AutumnAndNewYear(func(job int, wall time.Time) string {
		return fmt.Sprintf(ad, job, wall.Format("2006-01-02T15:04:05"))
	}), "Europe/Berlin")
}
