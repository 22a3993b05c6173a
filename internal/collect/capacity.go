package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const listingOpening = "# etl collect: sacctmgr show %s of %s from %s to %s at %s\n"

var errNoSize = errors.New("it does not even show the cluster's size")

// capacity adds the cluster's sizes, the nodes that were down, and the reservations. Jobs are
// collected without them, so a failure of sacctmgr does not fail the call.
func (c *slurmCall) capacity(ctx context.Context) error {
	if c.database == nil || c.cluster == "" {
		return nil // There is no accounting, or another step has said what is wrong.
	}
	now := c.now().Truncate(time.Second)
	firstJobs := c.firstJobDump(now)
	for _, list := range []listing{nodeEvents, reservations} {
		dumps := c.wholeDumps(list.filePrefix, now)
		wanted := splitAt(nextMonth, unsettled(capacityReach(firstJobs), now, dumps))
		// The present comes first, so that an old span which fails never holds it up.
		for _, asked := range slices.Backward(wanted) {
			rows, err := c.show(ctx, list, asked)
			if err == nil && asked.to.Equal(now) && list.lacksSize(rows) {
				err = errNoSize
			}
			if err != nil {
				c.explainMissing(ctx, list, err)
				break
			}
			file := newFile{name: dump{span: asked, made: now}.fileName(list.filePrefix), filedAt: later(asked.from, firstJobs)}
			err = c.archive.add(func(w io.Writer) (newFile, error) { return file, c.writeListing(w, list, asked, now, rows) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// firstJobDump returns where the archive's dumps of sacct begin, or will once they can be made.
func (c *collector) firstJobDump(now time.Time) time.Time {
	first := earlier(now.Add(-firstReach), cmp.Or(c.From, now))
	for _, dump := range c.namedDumps(jobsPrefix, now) {
		first = earlier(first, dump.from)
	}
	return first
}

// capacityReach returns how far back capacity is collected. Jobs in the first dump may have run
// since the month before, and in the east a month begins before it does in UTC.
func capacityReach(firstJobs time.Time) time.Time {
	year, month, _ := firstJobs.UTC().Date()
	return time.Date(year, month-1, 1, 0, 0, 0, 0, time.UTC).Add(-day)
}

// lacksSize reports whether the rows are events, and all of nodes. From when a cluster first
// registers, its size is always an event.
func (l listing) lacksSize(rows [][]string) bool {
	at := slices.Index(l.columns, "NodeName")
	return l.entity == nodeEvents.entity && !slices.ContainsFunc(rows, func(row []string) bool { return row[at] == "" })
}

func (c *slurmCall) explainMissing(ctx context.Context, list listing, cause error) {
	missing := fmt.Sprintf("%s are not collected, so etl usage cannot give %s", list.what, list.figures)
	isPrivate := slices.Contains(strings.Split(c.database["PrivateData"], ","), list.entity+"s")
	switch {
	case ctx.Err() != nil:
	case mentions(cause, []string{"permission denied"}) || isPrivate && (isExit(cause) || errors.Is(cause, errNoSize)):
		user, _ := c.userName(ctx)
		c.advisef("%[2]s: PrivateData=%[3]ss hides them from %[1]s; "+becomeOperator, cmp.Or(user, "USER"), missing, list.entity)
	case errors.Is(cause, errNoSize):
		c.advisef("%s: sacctmgr hides them or the cluster has not registered, since %v", missing, cause)
	default:
		c.warnf("some %s; the next call asks again: %v", missing, cause)
	}
}

// writeListing claims no time that slurmdbd may have purged or never knew, whose downtime would pass for none.
func (c *slurmCall) writeListing(w io.Writer, list listing, asked span, now time.Time, rows [][]string) error {
	from := earlier(later(asked.from, purgedUntil(c.database[list.purgeSetting], now)), asked.to)
	if list.lacksSize(rows) {
		from = asked.to
	}
	var text strings.Builder
	fmt.Fprintf(&text, listingOpening, list.entity, c.cluster, formatTime(from), formatTime(asked.to), formatTime(now))
	fmt.Fprintf(&text, "%s|%s\n", strings.Join(list.columns, "|"), list.reasonColumn)
	escaper := strings.NewReplacer(escapes...)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = escaper.Replace(cell)
		}
		text.WriteString(strings.Join(row, "|") + "\n")
	}
	fmt.Fprintf(&text, closingLine, len(rows))
	_, err := io.WriteString(w, text.String())
	return err
}

// purgedUntil reads a setting such as "12 months", "30 days*" or "NONE".
func purgedUntil(setting string, now time.Time) time.Time {
	var count int
	var unit string
	if _, err := fmt.Sscan(setting, &count, &unit); err != nil {
		return time.Time{}
	}
	switch strings.TrimRight(unit, "s*") {
	case "hour":
		return now.Add(-time.Duration(count) * time.Hour)
	case "day":
		return now.AddDate(0, 0, -count)
	default:
		return now.AddDate(0, -count, 0)
	}
}
