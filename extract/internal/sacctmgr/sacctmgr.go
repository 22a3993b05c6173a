// Package sacctmgr reads what sacctmgr show event and show reservation print with -P or -p, as
// rows of the table capacity. A dump of etl collect has the same columns, in a frame.
package sacctmgr

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// These are the two formats.
var (
	Events       = entity{name: "event", kind: schemas.CapacityDown}.format()
	Reservations = entity{name: "reservation", kind: schemas.CapacityReservation}.format()
)

// entity is what sacctmgr was told to show, and the kind of row that it then lists in full.
type entity struct{ name, kind string }

func (e entity) format() record.Format {
	opens := func(line string) bool {
		_, isOpening := e.parseOpening(line)
		return isOpening || e.parseHeader(line) != nil
	}
	return record.Format{
		Name:         "sacctmgr_" + e.name,
		Version:      1,
		Detect:       func(line, _ string, _ record.Options) bool { return opens(line) },
		OpeningBytes: "#" + headerInitials(),
		Opens:        func(line string, _ *record.Options) bool { return opens(line) },
		NewParser: func(options record.Options, logClock *clock.Clock) record.Parser {
			return &parser{entity: e, listings: options.Listings, clock: logClock, dates: slurm.NewDateReader(options.Head)}
		},
	}
}

// collectedDump is a dump of etl collect, which has one line for each row:
//
//	# etl collect: sacctmgr show event of prairie from 2025-03-01T00:00:00Z to 2025-03-02T00:00:00Z at 2025-03-02T04:00:00Z
//	Cluster|NodeName|TimeStart|TimeEnd|State|StateRaw|TRES|Reason
//	prairie|cn04|1740790800|Unknown|DOWN|1|cpu=32|bad\x7cfan
//	# etl collect: end, rows 1
type collectedDump struct {
	cluster string
	span    record.Span
	made    schemas.Time
	rows    int
}

func (e entity) parseOpening(line string) (*collectedDump, bool) {
	subject, ok := strings.CutPrefix(line, record.CollectedMark+"sacctmgr show ")
	if !ok {
		return nil, false
	}
	var cluster string
	var texts [3]string
	_, err := fmt.Sscanf(subject, e.name+" of %s from %s to %s at %s", &cluster, &texts[0], &texts[1], &texts[2])
	var times [3]time.Time
	for i := 0; i < len(times) && err == nil; i++ {
		times[i], err = time.Parse(time.RFC3339, texts[i])
	}
	span := record.Span{From: times[0].UTC(), To: times[1].UTC()}
	return &collectedDump{cluster: record.Lasting(cluster), span: span, made: schemas.TimeOf(times[2])}, err == nil
}

type parser struct {
	entity
	listings *record.Listings
	clock    *clock.Clock
	dates    slurm.DateReader
	// layout is nil above a header, and dump outside a dump of etl collect.
	layout *layout
	dump   *collectedDump
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for start, line := range block.Lines() {
		line = record.Trim(line)
		var err error
		switch {
		case line == "" || p.readFrame(line) || p.layout == nil:
		case p.dump != nil:
			err = p.parseCollectedRow(line, block, start, out)
		default:
			lines, isSettled := p.gatherLines(line, *block)
			if !isSettled {
				block.Position = start
				return nil
			}
			err = p.parseRowByHand(lines, block, start, out)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", start.Line, err)
		}
	}
	return nil
}

// readFrame takes note of a line that opens or closes a dump, or is its header.
func (p *parser) readFrame(line string) (isFrame bool) {
	if strings.HasPrefix(line, record.CollectedMark) {
		if p.dump != nil && p.layout != nil && line == record.CollectedClosing+strconv.Itoa(p.dump.rows) {
			p.listings.AddCollected(p.kind, p.dump.cluster, p.dump.span)
		}
		p.layout, p.dump = nil, nil
		if dump, isOpening := p.parseOpening(line); isOpening {
			p.dump = dump
		}
		return true
	}
	header := p.parseHeader(line)
	if header == nil {
		return false
	}
	if p.layout != nil {
		p.dump = nil // It was cut short, and a dump made by hand follows.
	}
	p.layout = header
	// Without NodeName, as with Event=Cluster, a dump of events has only sizes.
	if p.dump == nil && (header.has(nodeName) || header.has(name)) {
		p.listings.AddByHand(p.kind)
	}
	return true
}

func (p *parser) parseCollectedRow(line string, block *record.Block, start record.Position, out *record.Output) error {
	p.dump.rows++
	cells := strings.Split(line, "|")
	if !p.layout.fits(cells) || block.Unterminated() {
		out.Reject(block, start, p.layout.misfit())
		return nil
	}
	for i, cell := range cells {
		cells[i] = record.Unescape(cell)
	}
	return p.emit(cells, block, start, out)
}
