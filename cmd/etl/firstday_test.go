package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheSiteFilesOfTheFirstDayGiveAnInvoice(t *testing.T) {
	c := lakeOfLogs(t, dumpFile(t, `
		1 ada physics batch 2025-03-03T08:00 10 COMPLETED cpu=8
		2 cyd biochem gpu   2025-03-06T00:00  4 COMPLETED cpu=5,gres/gpu=2
		3 ada physics batch 2025-04-03T08:00  1 COMPLETED cpu=1`))
	page := readFile(t, "../../docs/first-day.md")
	for _, file := range regexp.MustCompile(`(?s)cat > site/(\S+) <<END\n(.*?)END\n`).FindAllStringSubmatch(page, -1) {
		c.writeSiteFile(file[1], file[2])
	}
	c.wantColumns("invoice --month 2025-03 --close", "payer amount", "P-100 4.00", "P-200 0.40", "P-200 12.00")
}

func TestEveryPageHasTheSameNightlyLine(t *testing.T) {
	line := regexp.MustCompile(`(?m)^0 4 .*$`).FindString(readFile(t, "../../docs/first-day.md"))
	for _, page := range []string{"README.md", "docs/collecting.md", "docs/operations.md"} {
		if line == "" || !strings.Contains(readFile(t, "../..", page), line) {
			t.Errorf("%s lacks %q", page, line)
		}
	}
}
