package main

import (
	"path/filepath"
	"testing"
)

// Package balance has the tests of the figures and their caveats.

func TestBalanceInEachFormat(t *testing.T) {
	c := newCentre(t)
	wantRefusal(t, c.etl("balance"), exitFailed, "there is no allocations.csv")
	c.addSiteFiles()
	c.writeSiteFile("allocations.csv", "name,department,from,to,core_hours,charge\nPHY,Physics,2025-03-01,,400,\nBIO,Biology,2025-03-02,2025-03-31,,20\n")
	c.want("balance --on 2025-03-10",
		"name  resource    from        to          awarded    used    left  per_day  runs_out",
		"PHY   core_hours  2025-03-01               400.00  160.00  240.00    16.00  2025-03-25  ████░░░░░░ 40%",
		"BIO   charge      2025-03-02  2025-03-31    20.00   22.00   -2.00     2.44  2025-03-10  ██████████ 110%")
	c.wantColumns("balance --on 2025-03", "name to used", "PHY - 184", "BIO 2025-03-31 22")

	output := filepath.Join(t.TempDir(), "awards.json")
	wantAnswer(t, c.etl("balance --on 2025-03-01 --output "+output))
	const want = `[
  {"name": "PHY", "resource": "core_hours", "from": "2025-03-01", "to": null, "awarded": 400, "used": 0, "left": 400, "per_day": 0, "runs_out": null, "caveats": []}
]
`
	if got := readFile(t, output); got != want {
		t.Errorf("got %s", got)
	}
	wantWarning(t, c.etl("balance --on 2025-02-01"), exitOK, "no award of allocations.csv is in force on 2025-02-01")
	wantRefusal(t, c.etl("balance --on soon"), exitUsage, "--on")

	c.writeSiteFile("allocations.csv", "name,from,billing_hours\nPHY,2025-03-01,400\n")
	c.etl("balance --on 2025-03-10").want(t, exitOK, "no_hours", "do not state all hours that count against PHY")
	c.writeSiteFile("allocations.csv", "name,from,core_hours\nPHY,2025-03-01,400\nBIO,2025-03-01,lots\n")
	wantRefusal(t, c.etl("balance"), exitFailed, "allocations.csv, line 3")
}
