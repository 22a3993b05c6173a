package main

import (
	"path/filepath"
	"testing"
)

// Package invoice has the tests of closing, in any order and with any fault.

const invoiceFigures = "payer usage_month hours amount"

func TestALateLogIsBilledOnceInTheNextMonth(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	wantWarning(t, c.etl("invoice --month 2025-02 --close"), exitOK, "cannot be remade from the logs")
	closed := readFile(t, c.lake, "site/invoices/2025-02.csv")
	c.load("21 cyd bio batch 2025-02-25T00:00 3 COMPLETED cpu=2")

	c.wantColumns("invoice --month 2025-02", invoiceFigures, "phys 2025-02 100 50.00")
	c.wantColumns("invoice --month 2025-03 --close", invoiceFigures, "bio 2025-03 11 22.00", "bio 2025-02 6 3.00", "dov_x 2025-03 1 0.50", "phys 2025-03 184 92.00")
	c.wantColumns("invoice --month 2025-04", invoiceFigures, "phys 2025-04 24 12.00")
	if now := readFile(t, c.lake, "site/invoices/2025-02.csv"); now != closed {
		t.Errorf("a closed invoice changed from\n%s\nto\n%s", closed, now)
	}
	wantRefusal(t, c.etl("invoice --month 2025-04 --timezone Asia/Tokyo"), exitFailed, "closed in the zone UTC")
}

func TestAnInvoiceThatMayBeWrongNeedsForce(t *testing.T) {
	c := newCentre(t)
	wantRefusal(t, c.etl("invoice --month 2025-03"), exitFailed, "there is no rates.csv")
	c.writeSiteFile("rates.csv", "queue,core_hour\nbatch,0.5\n")
	wantWarning(t, c.etl("invoice --month 2025-03"), exitIncomplete, "no row of rates.csv matches")
	t.Setenv("ETL_FORCE", "true")
	wantWarning(t, c.etl("invoice --month 2025-03 --close"), exitIncomplete, "accept it with --force")
	wantWarning(t, c.etl("invoice --month 2025-03 --close --force"), exitOK, "closed 2025-03")
}

func TestTheSampleLakeGivesAnInvoice(t *testing.T) {
	lake := filepath.Join(t.TempDir(), "lake")
	wantAnswer(t, etl(t, "run", sampleArchive, "--lake", lake, "--timezone", "UTC"))
	// 4210.0 is evicted four times after a day on 4 CPUs.
	wantAnswer(t, etl(t, "invoice", "--month", "2025-03", "--lake", lake, "--site", "../../testdata/site"), "P-900 2025-03 evicted core_hour 384.00 0.01 3.84")
}
