package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/usage"
)

// A site has more accounts or departments than fit among the ten largest.
const maxBreakdownRows = 50

const notInLogs = "not in the logs"

// hoursTable completes t with the largest of some rows, and adds up the others in one.
func (f *figures) hoursTable(t table, rows []usage.Row, maxRows int, name func(usage.Row) cell) table {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b usage.Row) int { return cmp.Compare(b.CoreSeconds.Value(), a.CoreSeconds.Value()) })
	t.Headings = append(t.Headings, "Core hours", "Share", "GPU hours", "Node hours", "Billing hours", "Lost core hours", "Charge")
	if !f.summary.HasCharge {
		t.Headings = t.Headings[:len(t.Headings)-1]
	}
	t.TextColumns, t.IfEmpty = 1, "No job ran in this period."
	add := func(label cell, row usage.Row) {
		cells := []cell{label, hours(row.CoreSeconds), percent(ratio(row.CoreSeconds, f.total.CoreSeconds)), hours(row.GPUSeconds),
			hours(row.NodeSeconds), hours(row.BillingSeconds), hours(row.LostCoreSeconds), money(row.Charge)}
		t.Rows = append(t.Rows, cells[:len(t.Headings)])
	}
	var rest usage.Row
	for i, row := range rows {
		if i < maxRows {
			add(name(row), row)
			continue
		}
		rest.Add(row.Usage)
		rest.Charge = rest.Charge.Add(row.Charge)
	}
	if len(rows) > maxRows {
		add(text(count(int64(len(rows)-maxRows)).Text+" more"), rest)
	}
	return t
}

func (f *figures) breakdownTable() table {
	noun := strings.ReplaceAll(query.PlainName(f.By), "_", " ")
	t := table{ID: "breakdown", Title: "Hours by " + noun, Note: "Hours within the period.", Headings: []string{sentence(noun)}}
	return f.hoursTable(t, f.byName, maxBreakdownRows, func(row usage.Row) cell {
		return text(cmp.Or(f.withoutUserNames(valueOf(row, 0)), "none"))
	})
}

func (f *figures) userTable() table {
	t := table{ID: "users", Title: "Largest users", Note: "Hours within the period.", Headings: []string{"User"}}
	return f.hoursTable(t, f.byUser, rankedRows, func(row usage.Row) cell { return f.label(valueOf(row, 0), cmp.Or(valueOf(row, 1), notInLogs)) })
}

func (f *figures) gpuTable() table {
	t := table{
		ID: "gpu-types", Title: "Hours by GPU type", Note: "Hours within the period.",
		Headings: []string{"GPU type", "GPU hours", "Share", "Jobs"}, TextColumns: 1,
	}
	rows := slices.DeleteFunc(slices.Clone(f.byGPUType), func(row usage.Row) bool { return row.GPUSeconds.Value() == 0 })
	if len(rows) == 1 && valueOf(rows[0], 0) == "" {
		return t
	}
	slices.SortStableFunc(rows, func(a, b usage.Row) int { return cmp.Compare(b.GPUSeconds.Value(), a.GPUSeconds.Value()) })
	for _, row := range rows {
		// Jobs without a type include those without GPUs.
		jobs := text("")
		if valueOf(row, 0) != "" {
			jobs = count(row.Jobs)
		}
		t.Rows = append(t.Rows, []cell{text(cmp.Or(f.withoutUserNames(valueOf(row, 0)), notInLogs)), hours(row.GPUSeconds), percent(ratio(row.GPUSeconds, f.total.GPUSeconds)), jobs})
	}
	return t
}

func (f *figures) dayTable() table {
	t := table{ID: "days", Headings: []string{"Day", "Core hours", "GPU hours", "Node hours", "Billing hours", "Lost core hours"}, TextColumns: 1}
	for _, row := range f.byDay {
		t.Rows = append(t.Rows, []cell{text(valueOf(row, 0)),
			hours(row.CoreSeconds), hours(row.GPUSeconds), hours(row.NodeSeconds), hours(row.BillingSeconds), hours(row.LostCoreSeconds)})
	}
	return t
}

// userNames returns those who ran a job. A login on two clusters is one user.
func (f *figures) userNames() map[string]bool {
	names := map[string]bool{}
	for _, row := range f.byUser {
		names[valueOf(row, 1)] = true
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
