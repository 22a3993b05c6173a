package main

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The tests in interop compare the report's figures with the views'.

func TestASmallLakeIsReportedWholeToAFile(t *testing.T) {
	c := newCentre(t)
	t.Chdir(t.TempDir())
	wantAnswer(t, c.etl("report"), "Wrote report.html")
	page, err := os.ReadFile("report.html")
	if err != nil {
		t.Fatal(err)
	}
	// The first job was submitted 20 minutes before midnight.
	wantAnswer(t, shown(result{stdout: string(page)}), "|Cluster hpc, 19 February to 1 April 2025|", "|Jobs|7|")
	if fetched := regexp.MustCompile(`<script|<link|\bsrc=|\bhref=|url\(`).Find(page); fetched != nil {
		t.Errorf("the page is not self-contained: it has %s", fetched)
	}
}

func TestALargeLakeIsReportedByItsLastMonth(t *testing.T) {
	c := newCentre(t)
	var jobs strings.Builder
	for id := 100; id < 1093; id++ {
		fmt.Fprintln(&jobs, id, "ada phys batch 2025-03-20T00:00 1 COMPLETED cpu=1")
	}
	c.load(jobs.String())
	wantAnswer(t, shown(c.etl("report -o -")), "|Cluster hpc, April 2025|", "The logs cover only 1 April 2025", "|Core hours|24.0|")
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
		wantAnswer(t, got, `Core hours</dt><dd><data value="`+c.coreHours+`">`, "&lt;script&gt;x()")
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
	got := c.etl(marchReport + "--by department --currency EUR")
	wantWarning(t, got, exitOK, "covers March 2025; the lake also holds 2025-02 and 2025-04")
	wantAnswer(t, shown(got),
		"|Core hours|207|+107% from 100|CPUs allocated|1.1%|from 1.7%|", "|Charges, EUR|114.50|+129% from 50.00|", "|Active users|4|",
		"|Energy|2 kWh|", "Compared with February 2025.", "|Hours by department|", "|Physics|184|89%|0|27.0|92.00|Biology|22.0|",
		"|a100|8.0|73%|v100|3.0|27%|", "|timeout|80.0|1|17%|3|failed, exit code 3|7.0|2|33%|5|",
		"|Longest|1|1|6m|6m|6m|6m|2–8|4|2m|5m|5m|5m|9–32|1|3m|", "|Capacity|")
	wantNone(t, strings.ToLower(got.stdout), "utilization utilisation")
	wantAnswer(t, shown(c.etl("report --output - --from 2025-02 --to 2025-04")), "|Mon 31 Mar 2025|24.0|")
}

func TestReportOfOneAccountNamesNoOther(t *testing.T) {
	c := newCentre(t)
	c.writeSiteFile("allocations.csv", awards)
	got := shown(c.etl(marchReport + "--account bio"))
	wantAnswer(t, got, "|Account bio, March 2025|", "|Jobs|2|", "|Core hours|22.0|", "|cyd|", "|Cells|core hours|30.0|22.0|73%|8.0|")
	wantNone(t, got.stdout, "ada ben dov phys Stars Everyone Tunes")
}

const awards = `name,account,from,to,core_hours
Stars,phys,2025-01-01,2025-12-31,9000
Cells,bio,2025-03-01,2025-12-31,30
Tunes,music,2025-01-01,2025-12-31,50
Everyone,,2025-01-01,2025-12-31,9000
`

// pagesByTitle reads a folder of reports, and checks that its index links to every page.
func pagesByTitle(t *testing.T, dir string) map[string]result {
	t.Helper()
	index, err := os.ReadFile(filepath.Join(dir, "index.html"))
	links := regexp.MustCompile(`href="([^"]+)"`).FindAllSubmatch(index, -1)
	if files, _ := os.ReadDir(dir); err != nil || len(files) != len(links)+1 {
		t.Fatalf("%d links for %v: %v", len(links), files, err)
	}
	pages := map[string]result{}
	for _, link := range links {
		page, err := os.ReadFile(filepath.Join(dir, string(link[1])))
		if err != nil {
			t.Fatal(err)
		}
		text := shown(result{stdout: string(page)})
		pages[strings.Split(text.stdout, "|")[1]] = text
	}
	return pages
}

func TestEachGroupGetsAPageThatNamesNoOther(t *testing.T) {
	c, parent := newCentre(t), t.TempDir()
	c.writeSiteFile("groups.csv", "account,department\nphys,../Physics\nbio,<b>Biology\nmusic,Music\n")
	c.writeSiteFile("rates.csv", "account,core_hour\nphys,1\n")
	c.writeSiteFile("allocations.csv", awards)
	dir := filepath.Join(parent, "pages")
	wantAnswer(t, c.etl("report --month 2025-03 --each department --output "+dir), "Wrote 4 pages and index.html")
	if beside, _ := os.ReadDir(parent); len(beside) != 1 {
		t.Errorf("a page has left its folder: %v", beside)
	}
	pages := pagesByTitle(t, dir)
	for title, want := range map[string]struct{ shows, hides string }{
		"../Physics": {"|Core hours|184|+84% from 100|", "cyd dov bio Cells Everyone kelp0"},
		"<b>Biology": {"The award Cells runs out on 11 April 2025.", "ada ben dov phys Stars Everyone"},
		"unknown":    {"|dov|1.0|", "ada ben cyd phys bio Stars Cells Everyone"},
		"Music":      {"No job waited or ran in this period.", "ada ben cyd dov phys bio Stars Cells Everyone"},
	} {
		page := pages["Department "+title+", March 2025"]
		wantAnswer(t, page, want.shows)
		wantNone(t, page.stdout, want.hides)
	}

	// The folder is written again each night, and then holds only that night's pages.
	wantAnswer(t, c.etl("report --month 2025-03 --each account --output "+dir), "Wrote 4 pages")
	wantAnswer(t, pagesByTitle(t, dir)["Account music, March 2025"], "|Tunes|core hours|50.0|0%|50.0|")
	wantWarning(t, c.etl("report --month 2025-03 --each account --no-names --output "+dir), exitOK, "leaves out 1 page")
	if pages := pagesByTitle(t, dir); len(pages) != 2 {
		t.Errorf("%d pages, want those of phys and bio", len(pages))
	}
}

func TestAGroupsPageHasTheFiguresOfItsFilter(t *testing.T) {
	c, dir := newCentre(t), t.TempDir()
	c.addSiteFiles()
	totals := regexp.MustCompile(`\|Totals\|.*?\|Node hours\|`)
	for name, value := range map[string]string{"user": "ada", "department": "Physics", "queue": "gpu", "cluster": "hpc"} {
		wantAnswer(t, c.etl("report --month 2025-03 --each "+name+" --output "+dir))
		got := pagesByTitle(t, dir)[strings.ToUpper(name[:1])+name[1:]+" "+value+", March 2025"]
		want := totals.FindString(shown(c.etl(marchReport + "--where " + name + "=" + value)).stdout)
		if want == "" || totals.FindString(got.stdout) != want {
			t.Errorf("--each %s gives\n%s\nwant %s", name, got.stdout, want)
		}
	}
}

func TestWhatCannotHaveAPageEach(t *testing.T) {
	c := newCentre(t)
	t.Chdir(t.TempDir())
	wantRefusal(t, c.etl("report --each account --output -"), exitUsage, "must name a folder")
	wantRefusal(t, c.etl("report --each month"), exitUsage, "a job has no one month")
	wantRefusal(t, c.etl("report --each faculty"), exitUsage, "no column or label")
	wantRefusal(t, c.etl("report --each user --no-names"), exitUsage, "would show names")
	wantRefusal(t, c.etl("report --each user --month 2020-01"), exitFailed, "no jobs in January 2020")
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("wrote %v", files)
	}
}

func TestReportWithoutNames(t *testing.T) {
	c := newCentre(t)
	c.writeSiteFile("rates.csv", "user_name,core_hour\nada,1\n")
	c.writeSiteFile("allocations.csv", awards)
	const names = "ada ben cyd dov Stars"
	wantAnswer(t, c.etl(marchReport), strings.Fields(names)...)
	for _, filter := range []string{"", "--user dov", "--account dov_x", "--where hosts=kelp1"} {
		got := shown(c.etl(marchReport + "--no-names " + filter))
		wantAnswer(t, got, "no row of rates.csv matches")
		wantNone(t, got.stdout, names+" sweep-3 kelp0 kelp1")
	}
	wantRefusal(t, c.etl(marchReport+"--no-names --by user_name"), exitUsage, "would show names")
}

func TestPartsWithNothingToSayAreLeftOut(t *testing.T) {
	lake := filepath.Join(t.TempDir(), "lake")
	wantAnswer(t, etlWithInput(t, "JobID|State|Submit|Start|End\n7|PENDING|1741000000|Unknown|Unknown\n", "run", "-", "--lake", lake))
	var headings []string
	for _, heading := range regexp.MustCompile(`<h[23]>([^<]*)`).FindAllStringSubmatch(etl(t, "report", "-o", "-", "--lake", lake).stdout, -1) {
		headings = append(headings, heading[1])
	}
	if got, want := strings.Join(headings, ", "), "How jobs ended, Outcomes, All figures, Totals"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
