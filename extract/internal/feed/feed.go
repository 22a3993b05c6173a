// Package feed turns the bytes of a log into text and hands it to a parser, one
// block at a time.
package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/joblake/joblake/extract/internal/record"
)

// HeadBytes is how much of a file is looked at to tell its format.
const HeadBytes = 256 << 10

const defaultBlockBytes = 1 << 20

// Detect returns the first of formats that claims a line of options.Head, at
// the first line that any of them claims, or nil. Its only error is [ErrBug].
func Detect(formats []*record.Format, options record.Options) (found *record.Format, err error) {
	defer contain(&err)
	return detect(formats, options), nil
}

func detect(formats []*record.Format, options record.Options) *record.Format {
	for rest := options.Head; rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		line = record.Trim(line)
		if line != "" {
			for _, format := range formats {
				if format.Detect(line, rest, options) {
					return format
				}
			}
		}
		rest = after
	}
	return nil
}

// Job is one pass of a parser over a log.
type Job struct {
	Parser record.Parser
	Sink   record.Sink
	// Piece, if set, takes each piece that a [record.Splitter] cuts off. It must
	// call parse exactly once, on any goroutine.
	Piece func(parse func(record.Sink))
	// SkipBytes is the offset up to which pieces are dropped unparsed.
	SkipBytes int64
	// BlockBytes is the size of a block, or 0 for the default.
	BlockBytes int
}

// ParseText parses a whole log that [Text] has decoded.
func (j Job) ParseText(text string) error {
	return parseBlock(j.Parser, &record.Block{Text: text, Closed: true, Last: true, Position: record.Position{Line: 1}}, j.Sink)
}

func parseBlock(parser record.Parser, block *record.Block, sink record.Sink) (err error) {
	defer contain(&err)
	out := record.NewOutput(sink)
	defer out.Close()
	return parser.Parse(block, out)
}

// ErrBug is wrapped by the error of a format that panicked.
var ErrBug = errors.New("the file met a bug in joblake; please report it, and leave the file out with --exclude")

// Guard runs a format's code outside a pass, and turns its panic into [ErrBug].
func Guard(work func() error) (err error) {
	defer contain(&err)
	return work()
}

// contain lets a bug that one log brings out fail only that log, not every night's run.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", ErrBug, cause)
	}
}

// Parse parses the log in source, and waits for its pieces. Of several errors it
// returns the first in the log, however the pieces were scheduled.
func (j Job) Parse(ctx context.Context, source io.Reader) error {
	p := pass{Job: j, decoder: newDecoder(source), out: record.NewOutput(j.Sink)}
	defer p.out.Close()
	p.block.Line = 1
	err := p.parseBlocks(ctx)
	p.pieces.Wait()
	return cmp.Or(p.pieceErr, err)
}

type pass struct {
	Job
	decoder *decoder
	out     *record.Output
	block   record.Block
	// inLongLine is set in the middle of a line that is too long.
	inLongLine bool

	pieces sync.WaitGroup
	mutex  sync.Mutex
	// pieceErr is the error of the earliest piece that failed, which starts at failedOffset.
	pieceErr     error
	failedOffset int64
}

func (p *pass) parseBlocks(ctx context.Context) (err error) {
	defer contain(&err)
	for !p.block.Last {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := p.refill(); err != nil {
			return err
		}
		if p.inLongLine {
			p.skipLine()
		}
		if p.cutPiece() {
			continue
		}
		if err := p.Parser.Parse(&p.block, p.out); err != nil {
			return err
		}
		if len(p.block.Rest()) > record.MaxBytes {
			p.rejectLongRecord()
		}
	}
	return nil
}

// refill makes the next block from what the parser left and new text. A long
// record doubles the block, so that it is scanned only a few times.
func (p *pass) refill() error {
	pending := p.block.Rest()
	count := max(cmp.Or(p.BlockBytes, defaultBlockBytes), len(pending))
	text, err := p.decoder.extend(pending, max(1, min(count, record.MaxBytes+1-len(pending))))
	p.block = record.Block{
		Text:     text,
		Offset:   p.block.Offset + int64(p.block.At),
		Closed:   p.decoder.done,
		Last:     p.decoder.done,
		Position: record.Position{Line: p.block.Line},
	}
	return err
}

// cutPiece drops most of the block or hands it to Piece, if the format allows
// that here.
func (p *pass) cutPiece() bool {
	splitter, ok := p.Parser.(record.Splitter)
	if !ok || p.block.Last {
		return false
	}
	startBytes, text := p.block.Offset+int64(p.block.At), p.block.Rest()
	if p.Piece == nil && startBytes >= p.SkipBytes {
		return false
	}
	length, next := splitter.Split(text)
	isSkipped := startBytes+int64(length) <= p.SkipBytes
	if length == 0 || p.Piece == nil && !isSkipped {
		return false
	}
	parser, piece := p.Parser, p.block
	piece.Text, piece.Closed = piece.Text[:piece.At+length], true
	p.Parser = next
	p.block.Advance(length)
	if isSkipped {
		return true
	}
	p.pieces.Add(1)
	p.Piece(func(sink record.Sink) {
		defer p.pieces.Done()
		if err := parseBlock(parser, &piece, sink); err != nil {
			p.failPiece(piece.Offset, err)
		}
	})
	return true
}

func (p *pass) failPiece(offset int64, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.pieceErr == nil || offset < p.failedOffset {
		p.pieceErr, p.failedOffset = err, offset
	}
}

func (p *pass) rejectLongRecord() {
	start := p.block.Position
	p.block.Advance(len(p.block.Rest()))
	p.out.Reject(&p.block, start, record.TooLong)
	p.inLongLine = !strings.HasSuffix(p.block.Text, "\n")
}

func (p *pass) skipLine() {
	_, ok := p.block.NextLine()
	if ok {
		p.inLongLine = false
	} else {
		p.block.At = len(p.block.Text)
	}
}
