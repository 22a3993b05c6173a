package report

import (
	"context"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// nameColumns hold the names and ids of users, jobs and hosts.
var nameColumns = strings.Fields(`user_name job_key job_id raw_job_id parent_job_id dag_id
	submit_host hosts failed_host failed_start_hosts`)

// isName reports whether [Request.NoNames] leaves a field out. Free text, and what a job's owner
// chose, may hold any name.
func isName(field *query.Field) bool {
	column := schemas.Column{Name: field.Name, Type: field.Type}
	isStored := schemas.Jobs.Index(field.Name) >= 0 || schemas.Attempts.Index(field.Name) >= 0
	return field.Kind == query.Column && isStored && (slices.Contains(nameColumns, field.Name) || column.Privacy() < schemas.SharedName)
}

// readLogins returns those of all clusters and months, since an account may be named after
// someone who ran nothing in the period.
func readLogins(ctx context.Context, source query.Source) (map[string]bool, error) {
	source.Clusters = source.AllNames()
	logins := map[string]bool{}
	err := query.Scan[schemas.Job, map[string]bool]{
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
	}.Run(ctx, source)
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
	fields := f.JobFields()
	for _, condition := range f.Where {
		field := fields.Find(condition.Name)
		name := strings.ReplaceAll(field.Name, "_", " ")
		if f.NoNames && isName(field) {
			phrases = append(phrases, "chosen by "+name)
			continue
		}
		if condition.Operator != "" {
			name += " " + condition.Operator
		}
		phrases = append(phrases, text(name+" "+f.withoutUserNames(strings.Join(condition.Values, ", "))).Text)
	}
	return phrases
}
