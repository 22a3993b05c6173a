package overrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// recordCopy is a stored event, or one pass's copy of a record.
type recordCopy struct {
	event schemas.Event
	// pass is 0 for a stored event.
	pass     uint64
	identity transform.Identity
	place    int
	// logs is never empty. A stored event has one for each of its sources.
	logs []*catalog.Log
	// If its times are local, written is its identity whatever the zone and year.
	isLocal bool
	written transform.Identity
	year    int
	// A final record also stands against those that correct its end.
	final   transform.Final
	isFinal bool
	isGone  bool
}

// holder stands for the copies that one log has of a record, of which there are
// several where equal events follow each other.
type holder struct {
	log   *catalog.Log
	first *recordCopy
	count int
}

// comparing is a task at work.
type comparing struct {
	*compareSettings
	compareResult
	removals *spill.Writer
	copies   []recordCopy
	// Holders are listed under each identity, and under each identity as written.
	byIdentity, byWritten map[transform.Identity][]holder
	byFinal               map[transform.Final][]holder
}

// compare takes the copies of all records of one job id.
func (c *comparing) compare(entries []spill.Entry) {
	if len(entries) == 1 {
		return
	}
	c.copies = slices.Grow(c.copies[:0], len(entries))[:len(entries)]
	for i, entry := range entries {
		c.unpack(entry, &c.copies[i])
	}
	c.listHolders()
	for i := range c.copies {
		if loser := &c.copies[i]; c.isOverruled(loser) {
			loser.isGone = true
			addRemoval(c.removals, entries[i].Key, loser.pass, &loser.event)
		}
	}
	for i := range c.copies {
		stored := &c.copies[i]
		isWithdrawn := func(log *catalog.Log) bool { return c.Withdrawal.Replaces(log.ID, &stored.event) }
		stored.isGone = stored.isGone || stored.pass == 0 && all(stored.logs, isWithdrawn)
	}
	c.listHolders()
	for i := range c.copies {
		if added := &c.copies[i]; added.pass != 0 && added.isLocal && !added.isGone && c.InTwoZones == "" {
			c.checkZones(added)
		}
	}
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func (c *comparing) unpack(entry spill.Entry, into *recordCopy) {
	event := &into.event
	schemas.Events.Unpack(entry.Row, event)
	into.pass, into.isGone = entry.Number, false
	into.logs = into.logs[:0]
	into.identity, into.place = transform.IdentityOf(event)
	into.final, into.isFinal = transform.FinalOf(event)
	addLog := func(index *catalog.Index, id string) {
		log := index.WithID(id)
		if log == nil {
			log = &catalog.Log{ID: strings.Clone(id)} // The sources table was lost.
		}
		into.logs = append(into.logs, log)
	}
	if entry.Kind == spill.Parsed {
		addLog(c.After, c.Sources.Of(parse.Pass(entry.Number)).ID)
	} else {
		addLog(c.Before, event.SourceID)
		for _, id := range event.SourceCopies {
			addLog(c.Before, id)
		}
	}

	offset := event.UTCOffsetSeconds
	into.isLocal = offset.Valid()
	into.written, into.year = into.identity.AsWritten(offset.Value())
}

func (c *comparing) offsetIn(log *catalog.Log, moment schemas.Time) int64 {
	_, offsetSeconds := moment.Value().In(c.Request.Location(log.Zone)).Zone()
	return int64(offsetSeconds)
}

func (c *comparing) listHolders() {
	if len(c.byIdentity) > 64 || c.byIdentity == nil {
		// Clearing a map takes as long as it has ever been large.
		c.byIdentity, c.byWritten = map[transform.Identity][]holder{}, map[transform.Identity][]holder{}
		c.byFinal = map[transform.Final][]holder{}
	}
	clear(c.byIdentity)
	clear(c.byWritten)
	clear(c.byFinal)
	for i := range c.copies {
		held := &c.copies[i]
		for _, log := range held.logs {
			if !held.isGone {
				c.byIdentity[held.identity] = addHolder(c.byIdentity[held.identity], log, held)
			}
			if !held.isGone && held.isFinal {
				c.byFinal[held.final] = addHolder(c.byFinal[held.final], log, held)
			}
			if !held.isGone && held.isLocal {
				c.byWritten[held.written] = addHolder(c.byWritten[held.written], log, held)
			}
		}
	}
}

func addHolder(holders []holder, log *catalog.Log, held *recordCopy) []holder {
	for i, known := range holders {
		if known.log == log && known.first.pass == held.pass && known.first.identity == held.identity {
			holders[i].count++
			return holders
		}
	}
	return append(holders, holder{log, held, 1})
}

// isOverruled reports whether another log's copy of the record takes the place of this one.
func (c *comparing) isOverruled(loser *recordCopy) (isOverruled bool) {
	rivals := c.byIdentity[loser.identity]
	// Only all months together can move to another zone or year.
	if loser.isLocal && (!c.Request.Replace || c.Request.Window == calendar.Always) {
		for _, rival := range c.byWritten[loser.written] {
			if c.isInOtherZone(loser, rival) || loser.year != rival.first.year && loser.logs[0].AssumesYear() && rival.log.AssumesYear() {
				rivals = append(slices.Clip(rivals), rival)
			}
		}
	}
	if loser.isFinal && (!c.Request.Replace || c.Request.Window.Holds(calendar.DayOf(loser.event.EventTime).Month())) {
		for _, rival := range c.byFinal[loser.final] {
			// Polls that agree on the end are no corrections of each other.
			if rival.first.event.EndTime != loser.event.EndTime {
				rivals = append(slices.Clip(rivals), rival)
			}
		}
	}
	for _, rival := range rivals {
		switch {
		case rival.first == loser || loser.place >= rival.count || adjoins(rival, loser):
		case c.Request.Replace && loser.pass == 0 && rival.first.pass != 0:
			isOverruled = true
			c.noteLosses(loser, rival.log)
		case all(loser.logs, func(log *catalog.Log) bool { return slices.Contains(log.OverruledBy, rival.log.ID) }):
			isOverruled = true
		}
	}
	return isOverruled
}

// adjoins reports whether the rival's log only carries on where one of ours ends, or ends
// where one of ours begins. A log may be rotated between two equal events of one second, such as
// two memory updates of a job. Each is then the first of its file, but neither corrects the other.
// A log of a single second is taken for a copy.
func adjoins(rival holder, ours *recordCopy) bool {
	rivalBegins, rivalEnds := rival.first.edgesIn(rival.log)
	if !transform.HasPlace(&ours.event) || rivalBegins == rivalEnds {
		return false
	}
	return slices.ContainsFunc(ours.logs, func(log *catalog.Log) bool {
		begins, ends := ours.edgesIn(log)
		return ends == rivalBegins && begins == rivalEnds
	})
}

// edgesIn reports whether a record lies in the first second of its log, and in the last.
func (r *recordCopy) edgesIn(log *catalog.Log) (isFirst, isLast bool) {
	second := r.event.EventTime.Unix()
	return second == schemas.UnixMicro(log.FirstMicros).Unix(), second == schemas.UnixMicro(log.LastMicros).Unix()
}

func (c *comparing) noteLosses(loser *recordCopy, winner *catalog.Log) {
	for _, log := range loser.logs {
		if _, isGiven := c.Withdrawal.Replaced[log.ID]; !isGiven {
			c.Losses[loss{Loser: log.ID, Winner: winner.ID}] = true
		}
	}
}

// isInOtherZone takes two copies that are the same as written. The hour that
// autumn repeats also gives two such copies, but within one zone.
func (c *comparing) isInOtherZone(ours *recordCopy, other holder) bool {
	log, moment := ours.logs[0], ours.event.EventTime
	return ours.year == other.first.year && ours.identity != other.first.identity &&
		log.AssumesZone() && other.log.AssumesZone() && c.offsetIn(log, moment) != c.offsetIn(other.log, moment)
}

func (c *comparing) checkZones(added *recordCopy) {
	for _, other := range c.byWritten[added.written] {
		if log := added.logs[0]; c.isInOtherZone(added, other) && !adjoins(holder{log: log, first: added}, other.first) {
			c.InTwoZones = fmt.Sprintf("nothing was loaded, because a record of job %s was read in the zone %s from %s, and again in %s from %s, "+
				"which would count it twice; give the right zone with --timezone, and if the lake has the wrong one, add --replace for all months",
				added.event.JobID, other.log.Zone, other.log.Path, log.Zone, log.Path)
			return
		}
	}
}
