package interop

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
)

var (
	tableRow  = regexp.MustCompile(`<tr><td.*?</tr>`)
	tableCell = regexp.MustCompile(`<[td]d[^>]*>(?:<data value="([^"]*)">.*?</data>|(.*?))</[td]d>`)
)

// cells returns each figure in full, and each name as shown.
func cells(markup string) (values []string) {
	for _, cell := range tableCell.FindAllStringSubmatch(markup, -1) {
		values = append(values, strings.ReplaceAll(html.UnescapeString(cell[1]+cell[2]), "–", "NULL"))
	}
	return values
}

// tableIn returns some columns of one of the page's tables.
func tableIn(page, id string, columns ...int) (rows [][]string) {
	markup := regexp.MustCompile(`(?s)<table id="` + id + `">.*?</table>`).FindString(page)
	for _, row := range tableRow.FindAllString(markup, -1) {
		var chosen []string
		for _, column := range columns {
			chosen = append(chosen, cells(row)[column])
		}
		rows = append(rows, chosen)
	}
	return rows
}

func totalsIn(page string) [][]string {
	return [][]string{cells(strings.Join(regexp.MustCompile(`<dd id="\w+_hours">.*?</dd>`).FindAllString(page, -1), ""))}
}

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

const totalsQuery = `SELECT fsum(core_hours), fsum(gpu_hours), fsum(node_hours), fsum(billing_hours), fsum(lost_core_hours), fsum(wall_hours)
	FROM usage_monthly `

func compareMonth(db database, page, where string) {
	db.t.Helper()
	db.wantRows(totalsQuery+where, totalsIn(page))
	db.wantRows(`SELECT day::VARCHAR, fsum(core_hours), fsum(gpu_hours), fsum(node_hours), fsum(billing_hours), fsum(lost_core_hours)
		FROM (SELECT *, strftime(day, '%Y-%m') AS month FROM usage_daily) `+where+` GROUP BY 1 ORDER BY 1`,
		tableIn(page, "days", 0, 1, 2, 3, 4, 5))
	users := tableIn(page, "users", 0, 1, 3)
	db.wantRows(`SELECT coalesce(user_name, 'not in the logs'), fsum(core_hours), fsum(gpu_hours) FROM usage_monthly `+where+`
		GROUP BY user_name ORDER BY coalesce(fsum(core_hours), 0) DESC, user_name LIMIT 10`,
		users[:min(len(users), 10)])
	db.wantRows(`SELECT queue, jobs, p50_seconds, p90_seconds, p99_seconds, max_seconds FROM wait_times `+where+`
		ORDER BY jobs DESC, queue NULLS FIRST LIMIT 10`,
		tableIn(page, "waits", 0, 1, 2, 3, 4, 5))
	// The views do not say which hosts stand out, so the page's choice is taken as given.
	hosts := tableIn(page, "hosts", 0, 1, 2, 3, 4, 5, 6)
	db.want(`SELECT least(count(*), 10) FROM host_failures `+where+` AND failures + failed_starts > 0`, fmt.Sprint(len(hosts)))
	for _, host := range hosts {
		db.wantRows(`SELECT host, host_faults, failed_starts, failures, attempts, failure_rate, nullif(users_affected, 0) FROM host_failures `+where+
			` AND host = '`+host[0]+`'`, [][]string{host})
	}
}

func TestTheReportsJobsEqualTheViews(t *testing.T) {
	db := open(t, testLake())
	page := etl(t, "report", "--lake", testLake(), "--cluster", "hpc", "--output", "-")
	waste := "FROM waste_by_user() WHERE cluster = 'hpc' AND low_cpu_jobs > 0"
	db.wantRows("SELECT '102', user_name, idle_core_hours "+waste, tableIn(page, "idle-cores", 0, 1, 6))
	db.wantRows("SELECT '102', user_name, unused_gib_hours "+waste, tableIn(page, "unused-memory", 0, 1, 6))

	page = etl(t, "report", "--lake", testLake(), "--cluster", "pool", "--output", "-")
	db.wantRows("SELECT job_id, attempt_count, lost_wall_hours * 3600 FROM lost_work WHERE cluster = 'pool'", tableIn(page, "loops", 0, 4, 5))
}
