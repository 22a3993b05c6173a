package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

const (
	eventHeader       = "Cluster|NodeName|TimeStart|TimeEnd|State|StateRaw|TRES|Reason\n"
	reservationHeader = "Cluster|ID|TimeStart|TimeEnd|Flags|NodeName|TRES|Name|Comment\n"

	hundredCores = "hpc||2025-01-01T00:00:00|Unknown||0|cpu=100,node=10,gres/gpu=4|\n"
	// kelp1 is down for 12 hours of 3 March and 6 of the next day.
	kelp1IsDown  = "hpc|kelp1|2025-03-03T12:00:00|Unknown|DOWN|1|cpu=10|ada broke it\n"
	kelp1WasDown = "hpc|kelp1|2025-03-03T12:00:00|2025-03-04T06:00:00|DOWN|1|cpu=10|ada broke it\n"
	// The course is planned for two days, and deleted after 14 hours.
	coursePlanned = "hpc|1|2025-03-03T20:00:00|2025-03-05T20:00:00|SPEC_NODES|kelp[2-3]|cpu=20|ada_course|\n"
	courseDeleted = "hpc|1|2025-03-03T20:00:00|2025-03-04T10:00:00|SPEC_NODES|kelp[2-3]|cpu=20|ada_course|\n"

	twoDays        = "usage --by day --from 2025-03-03 --to 2025-03-04"
	capacityFigure = "capacity_core_hours down_core_hours idle_reserved_core_hours"
)

// twoDaysJobs has one job in the course, with 5 CPUs for 2 hours.
func twoDaysJobs(t *testing.T) string {
	return fileWith(t, "jobs.txt", `JobID|User|Submit|Start|End|State|AllocTRES|Reservation
1|ada|2025-03-03T00:00:00|2025-03-03T00:00:00|2025-03-04T12:00:00|COMPLETED|cpu=10|
2|ben|2025-03-03T21:00:00|2025-03-03T21:00:00|2025-03-03T23:00:00|COMPLETED|cpu=5|ada_course
`)
}

var localTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}`)

// listingOf returns a dump as etl collect writes it at the midnight that ends a day of March.
func listingOf(t *testing.T, entity string, day int, rows string) string {
	t.Helper()
	rows = localTime.ReplaceAllStringFunc(rows, func(text string) string {
		moment, _ := time.Parse("2006-01-02T15:04:05", text)
		return strconv.FormatInt(moment.Unix(), 10)
	})
	header := map[string]string{"event": eventHeader, "reservation": reservationHeader}[entity]
	return fileWith(t, entity+".txt", fmt.Sprintf(
		"# etl collect: sacctmgr show %s of hpc from 2025-03-%02dT00:00:00Z to 2025-03-%02dT00:00:00Z at 2025-03-%02[3]dT00:00:00Z\n"+
			"%s%s# etl collect: end, rows %d\n", entity, day, day+1, header, rows, strings.Count(rows, "\n")))
}

// twoNights returns the jobs, and then the events and the reservations of each night.
func twoNights(t *testing.T) []string {
	return []string{
		twoDaysJobs(t),
		listingOf(t, "event", 3, hundredCores+kelp1IsDown), listingOf(t, "reservation", 3, coursePlanned),
		listingOf(t, "event", 4, hundredCores+kelp1WasDown), listingOf(t, "reservation", 4, courseDeleted),
	}
}

func lakeOfLogs(t *testing.T, logs ...string) centre {
	t.Helper()
	c := centre{t, filepath.Join(t.TempDir(), "lake")}
	c.run(append(slices.Clone(logs), "--cluster", "hpc")...)
	return c
}

func (c centre) wantTwoWholeDays() {
	c.Helper()
	c.wantColumns(twoDays, capacityFigure, "2400 120 70", "2400 60 200")
}

// capacityRows returns the table, a line for each row.
func (c centre) capacityRows() (rows []string) {
	c.Helper()
	lake, err := load.Open(c.lake)
	if err != nil {
		c.Fatal(err)
	}
	cluster, err := lake.Inspect("hpc")
	if err != nil {
		c.Fatal(err)
	}
	defer cluster.Close()
	for _, file := range cluster.Files(schemas.Capacities.Table) {
		err := load.Scan(schemas.Capacities, file, load.Query{}, func(row *schemas.Capacity) error {
			rows = append(rows, fmt.Sprint(*row))
			return nil
		})
		if err != nil {
			c.Fatal(err)
		}
	}
	return rows
}

func (c centre) wantCapacityOf(other centre) {
	c.Helper()
	if diff := cmp.Diff(other.capacityRows(), c.capacityRows()); diff != "" {
		c.Errorf("capacity (-want +got):\n%s", diff)
	}
}

func TestCapacityDependsOnlyOnTheSetOfDumps(t *testing.T) {
	logs := append(twoNights(t), fileWith(t, "by-hand.txt", eventHeader+kelp1IsDown), fileWith(t, "by-hand.txt", reservationHeader+coursePlanned))
	atOnce := lakeOfLogs(t, logs...)
	atOnce.wantTwoWholeDays()
	if rows := atOnce.capacityRows(); len(rows) != 3 {
		t.Errorf("got the rows %q", rows)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 4 {
		random.Shuffle(len(logs), func(i, j int) { logs[i], logs[j] = logs[j], logs[i] })
		c := lakeOfLogs(t, logs[0])
		for _, log := range logs[1:] {
			c.run(log, "--cluster", "hpc")
		}
		c.wantCapacityOf(atOnce)
		c.wantTwoWholeDays()
		wantAnswer(t, c.etl("verify"))
	}
}

func TestADumpOfEventsInTheWrongZoneDoublesNoDowntime(t *testing.T) {
	c := centre{t, filepath.Join(t.TempDir(), "lake")}
	inChicago := strings.NewReplacer("T12:", "T06:", "T06:", "T00:").Replace(kelp1WasDown)
	c.run(append(twoNights(t), fileWith(t, "by-hand.txt", eventHeader+inChicago), "--cluster", "hpc")...)
	c.wantTwoWholeDays()
}

func TestReplacingCorrectsCapacityAndTheLogThatLostCanStay(t *testing.T) {
	tooLarge := strings.NewReplacer("cpu=100", "cpu=900", "03-04T06", "03-24T06")
	wrong := fileWith(t, "wrong.txt", eventHeader+tooLarge.Replace(hundredCores+kelp1WasDown))
	right := fileWith(t, "right.txt", eventHeader+hundredCores+kelp1WasDown)
	others := []string{twoDaysJobs(t), fileWith(t, "course.txt", reservationHeader+courseDeleted)}
	c := lakeOfLogs(t, append(others, wrong)...)
	for _, args := range [][]string{
		{right, "--replace"},
		{right, "--replace", "--timezone", "Asia/Tokyo"},
		{right, wrong, "--replace"},
		{fileWith(t, "older.txt", eventHeader+kelp1IsDown), "--replace"},
	} {
		c.run(args...)
		if rows := c.capacityRows(); len(rows) != 3 {
			t.Errorf("after %q got the rows %q", args, rows)
		}
		if !slices.Contains(args, "--timezone") {
			c.wantTwoWholeDays()
		}
	}
	wantAnswer(t, c.etl("unload --yes "+right))
	c.wantColumns(twoDays, "capacity_core_hours down_core_hours", "21600 120", "21600 240")
}

func TestDowntimeIsUnknownWhereNoDumpListsIt(t *testing.T) {
	logs := twoNights(t)
	c := lakeOfLogs(t, logs[0], logs[3], logs[4])
	c.wantColumns(twoDays, capacityFigure, "2400 - -", "2400 60 200")
	c.wantColumns("usage --by cluster --from 2025-03-03 --to 2025-03-04", capacityFigure, "4800 - -")
	wantWarning(t, c.etl(twoDays), exitOK, "the downtime of hpc (2025-03-03) is unknown")

	// Without the reservations, maintenance would be missing from it.
	lakeOfLogs(t, logs[0], logs[1], logs[3]).wantColumns(twoDays, capacityFigure, "2400 - -", "2400 - -")
}

func TestTimeBeforeTheFirstCollectedJobsDoesNotPassForIdle(t *testing.T) {
	logs := twoNights(t)
	c := lakeOfLogs(t, append(logs[1:], collectedDump(t, "2025-03-04", "2025-03-05", "7 ada phys batch 2025-03-03T23:00 2 COMPLETED cpu=1"))...)
	c.wantColumns(twoDays, capacityFigure, "2400 120 -", "2400 60 200")
	wantWarning(t, c.etl(twoDays), exitOK, "the jobs of hpc (2025-03-03) were not collected")
	c.run(logs[0], "--cluster", "hpc")
	c.wantTwoWholeDays()
	wantNone(t, c.etl(twoDays).stderr, "--from")
}

func TestTheSizeCountsOnlyAsFarAsJobsAreCollected(t *testing.T) {
	c := lakeOfLogs(t, append(twoNights(t), collectedDump(t, "2025-03-03", "2025-03-05", "7 ada phys batch 2025-03-03T23:00 2 COMPLETED cpu=1"))...)
	c.wantColumns("usage --from 2025-03-03 --to 2025-03-31", capacityFigure, "4800 180 270")
}

func TestUnloadingADumpLeavesTheCapacityOfALakeThatNeverSawIt(t *testing.T) {
	logs := twoNights(t)
	c := lakeOfLogs(t, logs...)
	wantAnswer(t, c.etl("unload --yes "+logs[3]+" "+logs[4]))
	c.wantCapacityOf(lakeOfLogs(t, logs[:3]...))
	wantAnswer(t, c.etl("unload --yes "+logs[1]+" "+logs[2]))
	if rows := c.capacityRows(); len(rows) > 0 {
		t.Errorf("got the rows %q", rows)
	}
	wantAnswer(t, c.etl("verify"))
}

func TestForgettingReachesReasonsAndReservationsAndChangesNoFigure(t *testing.T) {
	logs := twoNights(t)
	c := lakeOfLogs(t, logs[:3]...)
	wantAnswer(t, c.etl("forget --user ada --yes"), "Still with the name: values of reservation")
	c.run(append(logs, "--cluster", "hpc")...)
	rows := c.capacityRows()
	if len(rows) != 3 || regexp.MustCompile(`\bada[_ ]`).MatchString(fmt.Sprint(rows)) {
		t.Errorf("got the rows %q", rows)
	}
	c.wantTwoWholeDays()
}

func TestPruningTakesWhatEndedBeforeAndItStaysAway(t *testing.T) {
	const inJanuary = "hpc|kelp5|2025-01-10T00:00:00|%s|DRAIN|514|cpu=10|old\n"
	logs := append(twoNights(t), fileWith(t, "later.txt", eventHeader+fmt.Sprintf(inJanuary, "2025-01-11T00:00:00")))
	c := lakeOfLogs(t, logs...)
	wantAnswer(t, c.etl("prune --before 2025-02 --yes"))
	c.run(fileWith(t, "earlier.txt", eventHeader+fmt.Sprintf(inJanuary, "Unknown")), "--cluster", "hpc")
	c.wantCapacityOf(lakeOfLogs(t, logs[:5]...))
	c.wantTwoWholeDays()
}

func TestALostTableOfCapacityGivesNoFiguresUntilItIsLoadedAgain(t *testing.T) {
	logs := twoNights(t)
	c := lakeOfLogs(t, logs...)
	c.remove("capacity/*/*.parquet")
	c.etl("verify").want(t, exitFailed, "capacity", "")
	c.etl(twoDays).want(t, exitFailed, "", "capacity")
	c.run(append(logs, "--cluster", "hpc")...)
	c.wantTwoWholeDays()
}

func TestCapacityOutlastsItsDumpsAndTheLakesNotes(t *testing.T) {
	logs := twoNights(t)
	c := lakeOfLogs(t, logs...)
	for _, log := range logs[1:] {
		if err := os.Remove(log); err != nil {
			t.Fatal(err)
		}
	}
	c.remove("_etl")
	c.run(logs[0], "--cluster", "hpc")
	c.wantTwoWholeDays()
	wantAnswer(t, etl(t, "schema", "capacity"), "end_time", "cpus")
}

func TestHowTheRowsOfCapacityCSVAddUp(t *testing.T) {
	c := lakeOfLogs(t, twoNights(t)...)
	for rows, wantCoreHours := range map[string]string{
		"hpc,,,,50\nhpc,batch,,,50\nhpc,debug,,,50":             "1200",
		"hpc,batch,,,50\nhpc,debug,,,10":                        "1440",
		"hpc,batch,,,50\nhpc,,2025-03-03,2025-03-03,-25":        "600",
		"hpc,,,,50\nhpc,,2025-03-03 14:00,2025-03-03 20:00,-50": "900",
		"hpc,,2025-03-03,2025-03-03,-25":                        "1800",
		"hpc,,,,50\nhpc,,2025-03-03 12:00,,-70":                 "600",
	} {
		c.writeSiteFile("capacity.csv", "cluster,queue,from,to,cores\n"+rows)
		c.wantColumns("usage --by day --month 2025-03-03", "capacity_core_hours", wantCoreHours)
	}
	for _, span := range []string{"2025-03-03 14:00,2025-03-03 13:00", "2025-03-03 25:00,"} {
		c.writeSiteFile("capacity.csv", "cluster,from,to,cores\nhpc,"+span+",5")
		wantRefusal(t, c.etl(twoDays), exitFailed, "capacity.csv")
	}
}

func TestATraceStatesTheSizeOfTheMachineIfItIsKnown(t *testing.T) {
	traceOf := func(c centre) string {
		dir := t.TempDir()
		wantAnswer(t, c.etl("export "+dir+" --format swf"))
		return readFile(t, dir, "jobs.swf")
	}
	wantAnswer(t, result{stdout: traceOf(lakeOfLogs(t, twoNights(t)...))}, "; MaxNodes: 10 ; MaxProcs: 100 ;")
	c := newCentre(t)
	wantNone(t, traceOf(c), "MaxNodes MaxProcs")
	c.addSiteFiles()
	wantAnswer(t, result{stdout: traceOf(c)}, "; MaxProcs: 25 ;")
}
