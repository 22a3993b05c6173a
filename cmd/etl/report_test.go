package main

import (
	"os"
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
