package plan

import "github.com/joblake/joblake/internal/base/calendar"

// Commit is the months of one commit.
type Commit struct {
	Window calendar.Window
	// Months counts those in which there is something to commit.
	Months int64
	// IsFirst and IsLast say that no other commit of the run comes before or after.
	IsFirst, IsLast bool
}

// Commits divides time between commits, oldest months first. months lists, in
// order, those that have something to commit. A commit is full once it has
// commitBytes of new events, so with 0 each month has its own.
func Commits(months []calendar.Month, monthBytes map[calendar.Month]int64, commitBytes int64) []Commit {
	commits, filledBytes := []Commit{{Window: calendar.Always, IsFirst: true}}, int64(0)
	for _, month := range months {
		if last := &commits[len(commits)-1]; filledBytes >= commitBytes && last.Months > 0 {
			last.Window.To, filledBytes = month-1, 0
			commits = append(commits, Commit{Window: calendar.Window{From: month, To: calendar.Always.To}})
		}
		commits[len(commits)-1].Months++
		filledBytes += monthBytes[month]
	}
	commits[len(commits)-1].IsLast = true
	return commits
}
