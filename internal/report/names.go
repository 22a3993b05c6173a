package report

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// nameColumns hold the names of users, jobs and hosts, or text that may.
var nameColumns = strings.Fields(`user_name cancelled_by job_key job_id raw_job_id parent_job_id job_name dag_id dag_node
	submit_host hosts failed_host failed_start_hosts reason work_dir command stderr_path`)

// IsName reports whether a column is among those that [Request.NoNames] leaves out.
func IsName(column string) bool { return slices.Contains(nameColumns, query.PlainName(column)) }

// readLogins returns those of all clusters and months, since an account may be named after
// someone who ran nothing in the period.
func readLogins(ctx context.Context, source query.Source) (map[string]bool, error) {
	source.Clusters = source.AllNames()
	logins := map[string]bool{}
	err := source.Execute(ctx, query.Scan[schemas.Job, map[string]bool]{
		Table: schemas.Jobs, Files: source.Files(schemas.Jobs.Table), Query: load.Query{Columns: []string{"user_name"}},
		Read: func(_ string, jobs iter.Seq[*schemas.Job]) map[string]bool {
			part := map[string]bool{}
			for job := range jobs {
				part[job.UserName] = true
			}
			return part
		},
		Collect: func(part map[string]bool) {
			for login := range part {
				logins[strings.Clone(strings.ToLower(login))] = login != ""
			}
		},
	})
	return logins, err
}

// withoutUserNames hides, with NoNames, a name that is a login or has one as a word, or that
// holds one of four or more letters: "KWhite", "ada_lab" and "mbrownlab".
func (f *figures) withoutUserNames(value string) string {
	const minLetters, maxLoginBytes = 4, 64
	lower := strings.ToLower(value)
	isLogin := func(text string) bool { return f.logins[text] }
	isBetweenWords := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	isNamed := isLogin(lower) || slices.ContainsFunc(strings.FieldsFunc(lower, isBetweenWords), isLogin)
	for start := 0; start < len(lower) && len(f.logins) > 0 && !isNamed; start++ {
		for end := start + minLetters; end <= min(len(lower), start+maxLoginBytes) && !isNamed; end++ {
			isNamed = isLogin(lower[start:end])
		}
	}
	if isNamed {
		return "(named after a user)"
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
