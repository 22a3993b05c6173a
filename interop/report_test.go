package interop

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"testing"
)

var (
	tableRow  = regexp.MustCompile(`<tr>.*?</tr>`)
	tableCell = regexp.MustCompile(`<t[dh](?: [^>]*)?>(?:<span.*?</span>)?(?:<data value="([^"]*)">.*?</data>|(.*?))</t[dh]>`)
)

// cells returns each figure in full, and each name as shown.
func cells(markup string) (values []string) {
	for _, cell := range tableCell.FindAllStringSubmatch(markup, -1) {
		values = append(values, html.UnescapeString(cell[1]+cell[2]))
	}
	return values
}

// tableIn returns some columns of one of the page's tables. The page leaves out a column that
// has only zeros and unknowns, so both are 0 here.
func tableIn(page, id string, headings ...string) (rows [][]string) {
	markup := regexp.MustCompile(`(?s)<table id="` + id + `">.*?</table>`).FindString(page)
	all := tableRow.FindAllString(markup, -1)
	for i := 1; i < len(all); i++ {
		var chosen []string
		for _, heading := range headings {
			value := "0"
			if column := slices.Index(cells(all[0]), heading); column >= 0 && cells(all[i])[column] != "unknown" {
				value = cells(all[i])[column]
			}
			chosen = append(chosen, value)
		}
		rows = append(rows, chosen)
	}
	return rows
}

func totalsIn(page string) [][]string {
	values := map[string]string{}
	for _, row := range tableIn(page, "totals", "Figure", "Value") {
		values[row[0]] = row[1]
	}
	var totals []string
	for _, name := range hoursHeadings {
		totals = append(totals, cmp.Or(values[name], "0"))
	}
	return [][]string{append(totals, cmp.Or(values["Hours of run time"], "0"))}
}

var hoursHeadings = []string{"Core hours", "GPU hours", "Node hours", "Billing hours", "Lost core hours"}

const hoursSums = `coalesce(fsum(core_hours), 0), coalesce(fsum(gpu_hours), 0), coalesce(fsum(node_hours), 0),
	coalesce(fsum(billing_hours), 0), coalesce(fsum(lost_core_hours), 0)`

func TestTheReportEqualsTheViews(t *testing.T) {
	for _, zone := range zones {
		compareReports(t, anyLake(), zone)
	}
}

func compareReports(t *testing.T, lake, zone string) {
	t.Helper()
	db := open(t, lake, "--timezone", zone)
	for _, each := range db.rows("SELECT cluster, month FROM usage_monthly UNION SELECT cluster, month FROM host_failures") {
		cluster, month := each[0], each[1]
		page := etl(t, "report", "--lake", lake, "--cluster", cluster, "--from", month, "--to", month, "--timezone", zone, "--output", "-")
		compareMonth(db, page, fmt.Sprintf("WHERE cluster = '%s' AND month = '%s'", cluster, month))
	}
	page := etl(t, "report", "--lake", lake, "--from", "1990-01", "--to", "2099-12", "--timezone", zone, "--output", "-")
	db.wantRows(totalsQuery, totalsIn(page))
}

const totalsQuery = "SELECT " + hoursSums + ", coalesce(fsum(wall_hours), 0) FROM usage_monthly "

func compareMonth(db database, page, where string) {
	db.t.Helper()
	db.wantRows(totalsQuery+where, totalsIn(page))
	db.wantRows(`SELECT strftime(day, '%a %-d %b %Y'), `+hoursSums+`
		FROM (SELECT *, strftime(day, '%Y-%m') AS month FROM usage_daily) `+where+` GROUP BY day ORDER BY day`,
		tableIn(page, "steps", append([]string{"Day"}, hoursHeadings...)...))
	if users := tableIn(page, "users", append([]string{"User"}, hoursHeadings...)...); len(users) > 0 {
		db.wantRows(`SELECT coalesce(user_name, '0'), `+hoursSums+` FROM usage_monthly `+where+`
			GROUP BY user_name ORDER BY 2 DESC, coalesce(fsum(wall_hours), 0) DESC, user_name NULLS FIRST LIMIT 10`,
			users[:min(len(users), 10)])
	}
	db.wantRows(`SELECT coalesce(queue, '0'), count(*), quantile_disc(wait, 0.5), quantile_disc(wait, 0.9), quantile_disc(wait, 0.99), max(wait)
		FROM (SELECT *, local_month(start_time) AS month, coalesce(eligible_wait_seconds, wait_seconds) AS wait FROM jobs) `+where+`
		AND wait IS NOT NULL GROUP BY queue ORDER BY count(*) DESC, queue NULLS FIRST LIMIT 10`,
		tableIn(page, "waits", "Queue", "Jobs", "Median", "90% within", "99% within", "Longest"))
	// The views do not say which hosts stand out, so the page's choice is taken as given.
	hosts := tableIn(page, "hosts", "Host", "Host faults", "Failed starts", "Failures", "Attempts", "Failure rate", "Users affected")
	db.want(`SELECT least(count(*), 10) <= `+fmt.Sprint(len(hosts))+` FROM host_failures `+where+` AND host_faults + failed_starts > 0`, "true")
	for _, host := range hosts {
		db.wantRows(`SELECT host, host_faults, failed_starts, failures, attempts, coalesce(failure_rate, 0), users_affected FROM host_failures `+where+
			` AND host = '`+host[0]+`'`, [][]string{host})
	}
}

func TestTheReportsJobsEqualTheViews(t *testing.T) {
	db := open(t, testLake())
	page := etl(t, "report", "--lake", testLake(), "--cluster", "hpc", "--output", "-")
	db.wantRows(`SELECT user_name, coalesce(idle_core_hours, 0), coalesce(unused_gib_hours, 0) FROM waste_by_user()
		WHERE cluster = 'hpc' AND (idle_core_hours > 0 OR unused_gib_hours > 0) ORDER BY 2 DESC, 3 DESC LIMIT 10`,
		tableIn(page, "waste", "User", "Idle core hours", "Unused GiB hours"))

	page = etl(t, "report", "--lake", testLake(), "--cluster", "pool", "--output", "-")
	db.wantRows("SELECT job_id, attempt_count, lost_wall_hours * 3600 FROM lost_work WHERE cluster = 'pool'",
		tableIn(page, "loops", "Job", "Attempts", "Run time lost"))
}
