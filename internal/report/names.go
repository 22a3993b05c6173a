package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/words"
)

// nameColumns hold the names of users, jobs and hosts, or text that may.
var nameColumns = strings.Fields(`user_name cancelled_by job_key job_id raw_job_id parent_job_id job_name dag_id dag_node
	submit_host hosts failed_host failed_start_hosts reason work_dir command stderr_path`)

// IsName reports whether a column is among those that [Request.NoNames] leaves out.
func IsName(column string) bool { return slices.Contains(nameColumns, query.PlainName(column)) }

// withoutUserNames hides, with NoNames, an account or a group that is named after a user.
func (f *figures) withoutUserNames(value string) string {
	if !f.NoNames {
		return value
	}
	for _, row := range f.byUser {
		if user := valueOf(row, 1); user != "" && strings.Contains(value, user) && words.AsWord(user).MatchString(value) {
			return "(named after a user)"
		}
	}
	return value
}

// filters describes the part of the lake that the page covers.
func (f *figures) filters() (phrases []string) {
	for _, condition := range f.Where {
		name := strings.ReplaceAll(condition.Name, "_", " ")
		if f.NoNames && IsName(condition.Name) {
			phrases = append(phrases, "chosen by "+name)
		} else {
			phrases = append(phrases, text(fmt.Sprint(name, " ", f.withoutUserNames(strings.Join(condition.Values, ", ")))).Text)
		}
	}
	return phrases
}
