package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/schemas"
)

// A site has more accounts or departments than fit among the ten largest.
const maxBreakdownRows = 50

const notInLogs = "not in the logs"

// hoursTable completes t with the largest of some groups, and adds up the others in one row.
func (f *figures) hoursTable(t table, groups []usage.Group, maxRows int, name func(usage.Group) cell) table {
	groups = largestFirst(groups, func(u query.Usage) schemas.Float { return u.CoreSeconds })
	t.Headings = append(t.Headings, "Core hours", "Share", "GPU hours", "Node hours", "Billing hours", "Lost core hours")
	if f.Site.Rates != nil {
		t.Headings = append(t.Headings, "Charge")
	}
	t.TextColumns, t.IfEmpty = 1, "No job ran in this period."
	add := func(label cell, used query.Usage, charge schemas.Float) {
		cells := []cell{
			label, hours(used.CoreSeconds), percent(ratio(used.CoreSeconds, f.total.Usage().CoreSeconds)), hours(used.GPUSeconds),
			hours(used.NodeSeconds), hours(used.BillingSeconds), hours(used.LostCoreSeconds), money(charge),
		}
		t.Rows = append(t.Rows, cells[:len(t.Headings)])
	}
	var restUsed query.Usage
	var restCharge schemas.Float
	for i, group := range groups {
		if i < maxRows {
			add(name(group), group.Sum.Usage(), group.Sum.Charge())
			continue
		}
		restUsed.Add(group.Sum.Usage())
		restCharge = restCharge.Add(group.Sum.Charge())
	}
	if len(groups) > maxRows {
		add(text(count(int64(len(groups)-maxRows)).Text+" more"), restUsed, restCharge)
	}
	return t
}

func largestFirst(groups []usage.Group, seconds func(query.Usage) schemas.Float) []usage.Group {
	return slices.SortedStableFunc(slices.Values(groups), func(a, b usage.Group) int {
		return cmp.Compare(seconds(b.Sum.Usage()).Value(), seconds(a.Sum.Usage()).Value())
	})
}

func (f *figures) breakdownTable() table {
	noun := strings.ReplaceAll(f.By, "_", " ")
	t := table{ID: "breakdown", Title: "Hours by " + noun, Note: "Hours within the period.", Headings: []string{sentence(noun)}}
	return f.hoursTable(t, f.byName, maxBreakdownRows, func(row usage.Group) cell {
		return text(cmp.Or(f.withoutUserNames(row.Text(0)), "none"))
	})
}

func (f *figures) userTable() table {
	t := table{ID: "users", Title: "Largest users", Note: "Hours within the period.", Headings: []string{"User"}}
	return f.hoursTable(t, f.byUser, rankedRows, func(row usage.Group) cell {
		return f.label(row.Text(0), cmp.Or(row.Text(1), notInLogs))
	})
}

func (f *figures) gpuTable() table {
	t := table{
		ID: "gpu-types", Title: "Hours by GPU type", Note: "Hours within the period.",
		Headings: []string{"GPU type", "GPU hours", "Share", "Jobs"}, TextColumns: 1,
	}
	rows := largestFirst(f.byGPUType, func(u query.Usage) schemas.Float { return u.GPUSeconds })
	rows = slices.DeleteFunc(rows, func(row usage.Group) bool { return row.Sum.Usage().GPUSeconds.Value() == 0 })
	if len(rows) == 1 && rows[0].Text(0) == "" {
		return t
	}
	for _, row := range rows {
		// Jobs without a type include those without GPUs.
		jobs := text("")
		if row.Text(0) != "" {
			jobs = count(row.Sum.Jobs())
		}
		name, seconds := cmp.Or(f.withoutUserNames(row.Text(0)), notInLogs), row.Sum.Usage().GPUSeconds
		t.Rows = append(t.Rows, []cell{text(name), hours(seconds), percent(ratio(seconds, f.total.Usage().GPUSeconds)), jobs})
	}
	return t
}

func (f *figures) dayTable() table {
	t := table{
		ID: "days", TextColumns: 1,
		Headings: []string{"Day", "Core hours", "GPU hours", "Node hours", "Billing hours", "Lost core hours"},
	}
	for _, row := range f.byDay {
		used := row.Sum.Usage()
		t.Rows = append(t.Rows, []cell{
			text(row.Text(0)), hours(used.CoreSeconds), hours(used.GPUSeconds),
			hours(used.NodeSeconds), hours(used.BillingSeconds), hours(used.LostCoreSeconds),
		})
	}
	return t
}

// userNames returns those who ran a job. A login on two clusters is one user.
func (f *figures) userNames() map[string]bool {
	names := map[string]bool{}
	for _, row := range f.byUser {
		names[row.Text(1)] = true
	}
	delete(names, "")
	return names
}

func (f *figures) activeUsers() cell {
	if users := len(f.userNames()); users > 0 {
		return count(int64(users))
	}
	return text("")
}
