package collect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// listing is something that sacctmgr can show.
type listing struct {
	entity, filePrefix string
	// columns begin with Cluster, and then the two that tell its rows apart. Only the last may hold any text.
	columns      []string
	reasonColumn string
	purgeSetting string
	// what and figures name it, and what cannot be told without it, for a person.
	what, figures string
}

var (
	nodeEvents = listing{
		entity: "event", filePrefix: "node-events",
		columns:      strings.Fields("Cluster NodeName TimeStart TimeEnd State StateRaw TRES"),
		reasonColumn: "Reason", purgeSetting: "PurgeEventAfter",
		what: "node events", figures: "the cluster's size or downtime",
	}
	reservations = listing{
		entity: "reservation", filePrefix: "reservations",
		columns:      strings.Fields("Cluster ID TimeStart TimeEnd Flags NodeName TRES Name"),
		reasonColumn: "Comment", purgeSetting: "PurgeResvAfter",
		what: "reservations", figures: "downtime or idle reservations",
	}
)

// keyColumns is how many of a listing's columns make up the key of a row.
const keyColumns = 3

// show returns the rows of a span, each with its reason last.
//
// sacctmgr escapes nothing and takes no other delimiter, so a reason with a newline could
// pass for a row. So the reasons are asked for apart, and only for keys that the other answer has.
func (c *slurmCall) show(ctx context.Context, list listing, asked span) ([][]string, error) {
	// The reasons come first, so that the rows have all their keys even if one arrives in between.
	reasonLines, err := c.ask(ctx, list.entity, asked, append(slices.Clone(list.columns[:keyColumns]), list.reasonColumn))
	// Before 23.02, a reservation has no comment.
	if err != nil && !mentions(err, []string{"unknown field"}) {
		return nil, err
	}
	lines, err := c.ask(ctx, list.entity, asked, list.columns)
	if err != nil {
		return nil, err
	}
	rows, err := splitRows(lines, len(list.columns), func([]string) bool { return true })
	if err != nil {
		return nil, err
	}
	keyOf := func(cells []string) string { return strings.Join(cells[:keyColumns], "|") }
	isUnused := map[string]bool{}
	for _, row := range rows {
		isUnused[keyOf(row)] = true
	}
	// If even the first line has no known key, the rows go without their reasons.
	reasonRows, _ := splitRows(reasonLines, keyColumns+1, func(cells []string) bool {
		isRow := isUnused[keyOf(cells)]
		delete(isUnused, keyOf(cells))
		return isRow
	})
	reasons := map[string]string{}
	for _, cells := range reasonRows {
		reasons[keyOf(cells)] = cells[keyColumns]
	}
	for i, row := range rows {
		rows[i] = append(row, reasons[keyOf(row)])
	}
	return rows, nil
}

// ask returns the lines below the header.
func (c *slurmCall) ask(ctx context.Context, entity string, asked span, columns []string) ([]string, error) {
	text, message, err := c.output(ctx, "sacctmgr", "--parsable2", "show", entity, "Clusters="+c.cluster,
		fmt.Sprintf("Start=uts%d", asked.from.Unix()), fmt.Sprintf("End=uts%d", asked.to.Unix()), "Format="+strings.Join(columns, ","))
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	switch {
	case hasNewError(message, c.usualMessage):
		return nil, withMessage(errors.New("sacctmgr failed"), message)
	case !strings.HasPrefix(lines[0], "Cluster|") || strings.Count(lines[0], "|") != len(columns)-1:
		return nil, withMessage(fmt.Errorf("sacctmgr printed %.80q where its header should be", lines[0]), message)
	case !strings.HasSuffix(text, "\n"):
		return nil, fmt.Errorf("the output of sacctmgr ends within the row %.80q", lines[len(lines)-1])
	}
	return lines[1:], nil
}

// splitRows gives a line that begins no row to the last cell of the row above.
func splitRows(lines []string, columns int, beginsRow func(cells []string) bool) (rows [][]string, _ error) {
	for _, line := range lines {
		switch cells := strings.SplitN(line, "|", columns); {
		case len(cells) == columns && beginsRow(cells):
			rows = append(rows, cells)
		case len(rows) == 0:
			return nil, fmt.Errorf("sacctmgr printed %.80q where a row should be", line)
		default:
			rows[len(rows)-1][columns-1] += "\n" + line
		}
	}
	return rows, nil
}
