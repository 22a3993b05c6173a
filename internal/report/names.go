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

// readLogins reads those of all clusters and months, since an account may be named after
// someone who ran nothing in the period.
func (r *Report) readLogins(ctx context.Context) error {
	if !r.NoNames {
		return nil
	}
	source := r.Source
	source.Clusters = source.AllNames()
	r.logins = map[string]bool{}
	return query.Scan[schemas.Job, map[string]bool]{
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
				r.logins[strings.Clone(strings.ToLower(login))] = login != ""
			}
		},
	}.Run(ctx, source)
}

// isNamedAfterUser is true, with NoNames, of a name that is a login or has one as a word, or that
// holds one of four or more letters: "KWhite", "ada_lab" and "mbrownlab".
func (r *Report) isNamedAfterUser(value string) bool {
	const minLetters, maxLoginBytes = 4, 64
	if !r.NoNames {
		return false
	}
	lower := strings.ToLower(value)
	isLogin := func(text string) bool { return r.logins[text] }
	isBetweenWords := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	isNamed := isLogin(lower) || slices.ContainsFunc(strings.FieldsFunc(lower, isBetweenWords), isLogin)
	for start := 0; start < len(lower) && !isNamed; start++ {
		for end := start + minLetters; end <= min(len(lower), start+maxLoginBytes) && !isNamed; end++ {
			isNamed = isLogin(lower[start:end])
		}
	}
	return isNamed
}

func (r *Report) withoutUserNames(value string) string {
	if r.isNamedAfterUser(value) {
		return "(named after a user)"
	}
	return value
}

// withoutUserClusters takes a clause that may name clusters.
func (r *Report) withoutUserClusters(clause string) string {
	words := strings.Split(clause, " ")
	for i, word := range words {
		if name := strings.TrimRight(word, ",;"); slices.Contains(r.AllNames(), name) {
			words[i] = r.withoutUserNames(name) + word[len(name):]
		}
	}
	return strings.Join(words, " ")
}
