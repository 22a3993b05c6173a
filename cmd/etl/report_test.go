package main

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The tests in interop compare the report's figures with the views'.

func TestReportDefaultsToTheLastMonthAndAFile(t *testing.T) {
	lake := answeringLake(t, "lake")
	addArray(t, lake)
	t.Chdir(t.TempDir())
	wantAnswer(t, etl(t, "report", "--lake", lake), "Wrote report.html")
	page, err := os.ReadFile("report.html")
	if err != nil {
		t.Fatal(err)
	}
	wantAnswer(t, result{stdout: string(page)}, "<h1>Cluster usage, March 2025</h1>", "<svg", "4210.0 (sample)", `id="jobs"><data value="5">`)
	if fetched := regexp.MustCompile(`<script|<link|\bsrc=|\bhref=|url\(`).Find(page); fetched != nil {
		t.Errorf("the page is not self-contained: it has %s", fetched)
	}
}

func TestReportCountsTheHoursInsideThePeriod(t *testing.T) {
	lake := answeringLake(t, "lake")
	addArray(t, lake)
	for _, c := range []struct{ flags, coreHours string }{
		{"--to 2025-01", "26"},
		{"--to 2025-02", "24"},
		{"--from 2025-01", "50"},
		{"--to 2025-02 --timezone Asia/Tokyo", "42"},
	} {
		got := etl(t, append(strings.Fields("report --output - --cluster other "+c.flags), "--lake", lake)...)
		wantAnswer(t, got, `id="core_hours"><data value="`+c.coreHours+`">`, "&lt;script&gt;x()")
		if strings.Contains(got.stdout, "<script") {
			t.Error("a user's name became a script")
		}
	}
}

func TestReportOfNothingWritesNothing(t *testing.T) {
	lake := answeringLake(t, "lake")
	t.Chdir(t.TempDir())
	wantRefusal(t, etl(t, "report", "--lake", lake, "--to", "2024-06"), exitFailed, "no jobs in June 2024; its last month is 2025-03")
	wantRefusal(t, etl(t, "report", "--lake", lake, "--from", "2030-01"), exitFailed, "no jobs in January 2030")
	wantRefusal(t, etl(t, "report", "--lake", lake, "--from", "March"), exitUsage, "write it as 2025-03")
	wantRefusal(t, etl(t, "report", "--lake", lake, "--from", "2025-04", "--to", "2025-03"), exitUsage, "is after")
	wantRefusal(t, etl(t, "report", "--lake", lake, "--output", "missing/report.html"), exitFailed, "cannot write the report")
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("wrote %v", files)
	}
}

// shown returns the text of a page, with | between its parts.
func shown(got result) result {
	got.stdout = regexp.MustCompile(`(?s)<style>.*</style>`).ReplaceAllString(got.stdout, "")
	got.stdout = regexp.MustCompile(`(\s*<[^>]*>\s*)+`).ReplaceAllString(got.stdout, "|")
	got.stdout = html.UnescapeString(got.stdout)
	return got
}

const marchReport = "report --output - --to 2025-03 "

func TestReportForThoseWhoPay(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	got := c.etl(marchReport + "--by department")
	wantWarning(t, got, exitOK, "covers March 2025; the lake also holds 2025-02 and 2025-04")
	wantAnswer(t, shown(got),
		"|Core hours|207|+107% from 100|", "|Charges|114.50|+129% from 50.00|", "|Active users|4|", "|Core utilization|1.1%|from 0.6%|", "|Energy|2 kWh|",
		"Compared with February 2025.", "The line is the capacity.", "|Hours by department|", "|Physics|184|89%|0|27.0|–|0|92.00|Biology|22.0|",
		"|a100|8.0|73%|1|v100|3.0|27%|1|", "|failed, exit code 3|2|33%|5|timeout|1|17%|3|", "|Longest|1|1|6m|6m|6m|6m|2–8|4|2m|5m|5m|5m|9–32|1|3m|")
	wantAnswer(t, shown(c.etl("report --output - --from 2025-02 --to 2025-04")), "|Active users per month|", "|Feb 2025: 1|", "|Mar 2025: 4|", "|Apr 2025: 1|")
}

func TestReportOfOneAccountNamesNoOther(t *testing.T) {
	got := shown(newCentre(t).etl(marchReport + "--account bio"))
	wantAnswer(t, got, "hpc · account bio", "|Jobs|2|", "|Core hours|22.0|", "|cyd|")
	wantNone(t, got.stdout, "ada ben dov phys")
}

func TestReportWithoutNames(t *testing.T) {
	c := newCentre(t)
	c.writeSiteFile("rates.csv", "user_name,core_hour\nada,1\n")
	const names = "ada ben cyd dov sweep-3 kelp0 kelp1"
	wantAnswer(t, c.etl(marchReport), strings.Fields(names)...)
	for _, filter := range []string{"", "--user dov", "--account dov_x", "--where hosts=kelp1"} {
		got := shown(c.etl(marchReport + "--no-names " + filter))
		wantAnswer(t, got, "no row of rates.csv matches")
		wantNone(t, got.stdout, names)
	}
	wantRefusal(t, c.etl(marchReport+"--no-names --by user_name"), exitUsage, "would show names")
}

func TestAJobThatNeverRanGetsSentencesInPlaceOfEmptyCharts(t *testing.T) {
	lake := filepath.Join(t.TempDir(), "lake")
	wantAnswer(t, etlWithInput(t, "JobID|State|Submit|Start|End\n7|PENDING|1741000000|Unknown|Unknown\n", "run", "-", "--lake", lake))
	got := etl(t, "report", "--output", "-", "--lake", lake)
	wantAnswer(t, got, "No job ran in this period.")
	if charts := strings.Count(got.stdout, "<svg"); charts != 1 {
		t.Errorf("%d charts, want only that of outcomes", charts)
	}
}
