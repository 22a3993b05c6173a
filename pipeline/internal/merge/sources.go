package merge

import (
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/schemas"
)

var (
	attrsColumn        = schemas.Events.Index("attrs")
	sourceIDColumn     = schemas.Events.Index("source_id")
	sourceFormatColumn = schemas.Events.Index("source_format")
	sourcePathColumn   = schemas.Events.Index("source_path")
)

// sourceColumns packs the columns that name a pass's log, once for each pass.
type sourceColumns struct {
	sources  parse.Sources
	packed   map[parse.Pass]schemas.Row
	lastPass parse.Pass
	last     schemas.Row
}

func (s *sourceColumns) of(pass parse.Pass) schemas.Row {
	if pass == s.lastPass {
		return s.last
	}
	row, ok := s.packed[pass]
	if !ok && pass != 0 {
		source := s.sources.Of(pass)
		const cellBytes = 6 // at most, besides the text
		cells := make([]byte, 0, len(source.ID)+len(source.Format)+len(source.Path)+3*cellBytes)
		cells = schemas.AppendText(cells, sourceIDColumn, []byte(source.ID))
		cells = schemas.AppendText(cells, sourceFormatColumn, []byte(source.Format))
		row = schemas.Borrow(schemas.AppendText(cells, sourcePathColumn, []byte(source.Path)))
		s.packed[pass] = row
	}
	s.lastPass, s.last = pass, row
	return row
}
