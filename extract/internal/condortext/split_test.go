package condortext

import (
	"fmt"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/formattest"
)

func TestPiecesKeepTheYearAndTheAutumnHour(t *testing.T) {
	const dated, yearless = time.DateTime, "01/02 15:04:05"
	for name, test := range map[string]struct{ usual, fourth, beforeFourth string }{
		"dated":      {dated, dated, ""},
		"yearless":   {yearless, yearless, ""},
		"mixed":      {dated, yearless, ""},
		"indented":   {yearless, yearless, "  "},
		"mid-line":   {yearless, yearless, "001 (900.000.000) 07/01 00:00:00 Job exec001 (901.000.000) 02/01 00:00:00 Job"},
		"log header": {yearless, yearless, "008 (000.000.000) 07/01 00:00:00 Global JobLog: ctime=1\n...\n"},
	} {
		t.Run(name, func(t *testing.T) {
			formattest.Pieces(t, Format, formattest.AutumnAndNewYear(func(job int, wall time.Time) string {
				before, layout := "", test.usual
				if job%4 == 0 {
					before, layout = test.beforeFourth, test.fourth
				}
				return fmt.Sprintf("%s013 (%03d.000.000) %s Job was released.\n...\n", before, job, wall.Format(layout))
			}), "Europe/Berlin")
		})
	}
}
