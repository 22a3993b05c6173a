package gather

import (
	"context"
	"encoding/hex"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// sighting is one log in one file.
type sighting struct {
	path, format string
	sizeBytes    int64
	content      catalog.Content

	// known is the log that the content equals or continues, and position is
	// its place in the catalog. They are nil and NoMatch for a new log.
	known    *catalog.Log
	position int
	id       string
	// twin is an earlier sighting, in this run, of the very same content.
	twin *sighting

	// reading is nil if there was nothing to read, or if reading failed.
	reading *reading
	// A log that is cut short has both a reading and an error.
	err error
}

// claims keeps two files of one run from being read as the same log.
type claims struct {
	byHash   map[string]*sighting
	reading  map[int]bool
	takenIDs map[string]bool
}

func (g *gathering) sight(ctx context.Context, fingerprint *catalog.Fingerprint, log *extract.Log, meter *meter) *sighting {
	s := &sighting{
		path: schemas.CleanText(log.Path), format: log.Format, sizeBytes: log.SizeBytes,
		position: catalog.NoMatch,
	}
	fingerprint.Reset(g.index())
	if s.err = log.Scan(ctx, fingerprint); s.err != nil && !errors.Is(s.err, extract.ErrTruncated) {
		return s
	}
	if s.content, s.position = fingerprint.Finish(); s.position != catalog.NoMatch {
		s.known = g.Catalog.Logs[s.position]
		// A header alone is the start of every dump, and of none in particular.
		if s.known.Records+s.known.Rejected == 0 && s.known.Path != s.path && s.known.Content != s.content {
			s.known, s.position = nil, catalog.NoMatch
		}
	}
	if s.known != nil && !g.Replace {
		if err := g.conflict(s.known); err != nil {
			s.err = err
			return s
		}
		if s.known.Content == s.content && s.known.IsHeld(g.Window) {
			return s
		}
	}
	ancestor := s.known
	if g.claim(s); s.twin != nil {
		return s
	}
	if err := g.read(ctx, s, ancestor, log, meter); err != nil {
		s.err = err
	}
	return s
}

// claim gives s its id. Of two files that both continue a known log, only the
// first is that log; the second is a new one.
func (g *gathering) claim(s *sighting) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	c := &g.claims
	if c.byHash == nil {
		*c = claims{byHash: map[string]*sighting{}, reading: map[int]bool{}, takenIDs: map[string]bool{}}
		for _, log := range g.Catalog.Logs {
			c.takenIDs[log.ID] = true
		}
	}
	if s.twin = c.byHash[s.content.Hash]; s.twin != nil {
		return
	}
	c.byHash[s.content.Hash] = s
	if s.known != nil && !c.reading[s.position] {
		s.id, c.reading[s.position] = s.known.ID, true
		return
	}
	// The id is the content at first sight. An old copy of a log that has since
	// grown would repeat it.
	const idBytes = 8
	s.known, s.position, s.id = nil, catalog.NoMatch, hex.EncodeToString([]byte(s.content.Hash[:idBytes]))
	for c.takenIDs[s.id] {
		sum := xxh3.HashString128(s.id).Bytes()
		s.id = hex.EncodeToString(sum[:idBytes])
	}
	c.takenIDs[s.id] = true
}
