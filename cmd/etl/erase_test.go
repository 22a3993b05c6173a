package main

import (
	"testing"
)

// Package pipeline has the tests of what is erased, and of faults on the way.

func TestNothingIsErasedWithoutYes(t *testing.T) {
	c := newCentre(t)
	before := c.etl("jobs --format csv").stdout
	t.Setenv("ETL_YES", "true")
	wantAnswer(t, c.etl("forget --user ada"), "Would give 2 jobs of ada a pseudonym", "Add --yes")
	wantAnswer(t, c.etl("prune --before 2025-03"), "Would delete 1 job that ended before 2025-03 (UTC)", "Add --yes")
	wantAnswer(t, c.etl("forget --user eve --yes"), "The lake has no jobs of eve")
	wantRefusal(t, c.etl("prune --before 2025-03 --yes --site nowhere"), exitFailed, "nowhere")
	wantRefusal(t, c.etl("prune --before 2999-01 --yes"), exitUsage, "has not begun")
	if after := c.etl("jobs --format csv").stdout; after != before {
		t.Errorf("the jobs changed from\n%s\nto\n%s", before, after)
	}
}

func TestForgettingCausesNoAdjustmentAndSaysWhereTheNameStays(t *testing.T) {
	c := newCentre(t)
	c.writeSiteFile("groups.csv", "user_name,payer\nben,Grant of Ben\n")
	c.writeSiteFile("rates.csv", "user_name,core_hour\nben,0.25\n,0.5\n")
	c.wantColumns("invoice --month 2025-02 --close", invoiceFigures, "Grant of Ben 2025-02 100 25.00")
	wantAnswer(t, c.etl("invoice --month 2025-03 --close"))

	wantAnswer(t, c.etl("forget --user ben --yes"), "Gave 2 jobs of ben the pseudonym forgotten-", "groups.csv", "rates.csv", "2025-02.csv", "2025-03.csv")
	wantAnswer(t, c.etl("forget --user dov --yes"), "Still with the name: values of account")
	wantNone(t, c.etl("jobs --format csv").stdout+readFile(t, c.lake, "policy.json"), "ben sweep-20")
	c.wantColumns("invoice --month 2025-04", invoiceFigures, "phys 2025-04 24 12.00")

	// The site then takes the name out of its files.
	c.writeSiteFile("groups.csv", "user_name,payer\n")
	c.writeSiteFile("rates.csv", "core_hour\n0.5\n")
	c.wantColumns("invoice --month 2025-04", invoiceFigures, "phys 2025-04 24 12.00")
	wantAnswer(t, c.etl("forget --user ben --yes"), "already forgotten")
}

func TestPruningKeepsToTheInvoices(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	// It ends in March in Tokyo.
	c.load("21 cyd bio batch 2025-02-28T15:00 2 COMPLETED cpu=1")
	wantAnswer(t, c.etl("invoice --month 2025-02 --close --timezone Asia/Tokyo"))
	wantWarning(t, c.etl("prune --before 2025-04"), exitOK, "takes --force")
	wantRefusal(t, c.etl("prune --before 2025-04 --yes"), exitFailed, "not yet billed")

	wantAnswer(t, c.etl("prune --before 2025-03 --yes"), "Deleted 1 job that ended before 2025-03 (Asia/Tokyo)")
	c.wantColumns("invoice --month 2025-03", "usage_month", "2025-03", "2025-03", "2025-03", "2025-03")

	wantWarning(t, c.etl("prune --before 2025-04 --yes --force"), exitOK, "not yet billed")
	c.want("jobs --format ids", "2")
	wantRefusal(t, c.etl("invoice --month 2025-03"), exitFailed, "were pruned")
	c.wantColumns("invoice --month 2025-04 --close --force", invoiceFigures, "phys 2025-04 48 24.00")
}
