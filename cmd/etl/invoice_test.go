package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/pages"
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
	wantAnswer(t, etl(t, "invoice", "--month", "2025-03", "--lake", lake, "--site", "../../testdata/tiny/site"), "P-900 2025-03 evicted core_hour 384.00 0.01 3.84")
}

func TestTheTableHasASubtotalForEachPayer(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	c.writeSiteFile("credits.csv", "month,payer,amount,name\n2025-03,bio,2.5,Outage\n")
	c.want("invoice --month 2025-03 --currency EUR",
		"Invoice for 2025-03 (UTC), open, in EUR",
		"",
		"payer  usage_month  name    resource    hours  price  amount",
		"bio    2025-03      gpu     gpu_hour    11.00      2   22.00",
		"bio    2025-03      Outage  credit                     -2.50",
		"bio    subtotal                                        19.50",
		"dov_x  2025-03      cpu     core_hour    1.00    0.5    0.50",
		"dov_x  subtotal                                         0.50",
		"phys   2025-03      cpu     core_hour  184.00    0.5   92.00",
		"phys   subtotal                                        92.00",
		"total                                                 112.00")
	c.wantColumns("invoice --month 2025-03 --payer bio", "resource hours price amount", "gpu_hour 11 2 22.00", "credit 0 0 -2.50")
	wantWarning(t, c.etl("invoice --month 2025-03 --payer Bio"), exitOK, `no line for the payer "Bio", only for bio, dov_x, phys`)
	wantRefusal(t, c.etl("invoice --month 2025-03 --payer bio --close"), exitUsage, "takes no --payer")
}

func TestWhereAnInvoiceIsWritten(t *testing.T) {
	c, dir := newCentre(t), t.TempDir()
	c.addSiteFiles()
	wantAnswer(t, c.etl("invoice --month 2025-02 --close --output "+dir+"/february.csv"))
	if got, want := readFile(t, dir, "february.csv"), readFile(t, c.lake, "site/invoices/2025-02.csv"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantRefusal(t, c.etl("invoice --month 2025-03 --output "+c.lake+"/site/invoices/2025-03.csv"), exitUsage, "for the closed invoices alone")
	wantRefusal(t, c.etl("invoice --month 2025-03 --close --format html"), exitUsage, "--output DIR")
	wantAnswer(t, c.etl("invoice --month 2025-03 --payer bio --format html"), "<title>Draft invoice 2025-03/bio</title>")

	folder := "invoice --month 2025-03 --format html --output " + dir
	wantAnswer(t, c.etl(folder), "Wrote 3 invoices")
	wantAnswer(t, c.etl(folder+" --payer bio"), pages.FileName("bio"))
	wantNone(t, readFile(t, dir, pages.FileName("phys")), "bio cyd dov")
	c.writeSiteFile("groups.csv", "account,payer\ndov_x,bio\n")
	wantWarning(t, c.etl(folder), exitOK, "gives no payer to bio, phys,")
	if files, _ := filepath.Glob(dir + "/*"); len(files) != 4 || !strings.Contains(readFile(t, dir, "index.html"), `href="`+pages.FileName("bio")) {
		t.Errorf("got %q; want two pages, their index and february.csv", files)
	}
}

func TestAForgottenUserLeavesThePagesOfClosedMonths(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	c.load("19 eve phys batch 2025-02-20T00:00 1 COMPLETED cpu=1")
	const page = "invoice --month 2025-02 --payer phys --format html"
	wantAnswer(t, c.etl("invoice --month 2025-02 --close"))
	wantAnswer(t, c.etl("prune --before 2025-03 --yes"))
	wantAnswer(t, c.etl("forget --user ben"), "Add --yes")
	wantAnswer(t, c.etl("forget --user eve"), "Would take eve out of the hours of 1 closed month", "Add --yes")
	wantAnswer(t, c.etl(page), ">ben<", ">eve<")
	wantAnswer(t, c.etl("forget --user ben --yes"))
	wantAnswer(t, c.etl("forget --user eve --yes"))
	wantAnswer(t, c.etl(page), ">forgotten-", "50.50")
	wantNone(t, c.etl(page).stdout+readFile(t, c.lake, "site/invoices/.pages/2025-02.json"), "ben eve")
}

func TestAnInvoiceSaysOnceThatTheLogsEndEarly(t *testing.T) {
	c := lakeOfLogs(t, collectedDump(t, "2025-03-01", "2025-03-20", "1 ada phys batch 2025-03-05T08:00 2 COMPLETED cpu=1"))
	c.writeSiteFile("rates.csv", "core_hour\n0.5\n")
	got := c.etl("invoice --month 2025-03")
	wantWarning(t, got, exitOK, "end at 2025-03-20 00:00, before the month does")
	if strings.Count(got.stderr, " end at ") != 1 {
		t.Errorf("got %s", got.stderr)
	}
}
