// Package feed turns the bytes of a log into text, finds which formats it has, and
// hands it to a parser one block at a time.
package feed

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/joblake/joblake/extract/internal/record"
)

// Job is one pass of a parser over a log.
type Job struct {
	Parser record.Parser
	// Sink takes the records. It is closed at the end of the log, or of the first piece.
	Sink record.Sink
	// NextSink, if set, lets a [record.Splitter] cut the log into pieces, which the
	// Source shares out. It returns the sink for what follows a cut.
	NextSink func() record.Sink
	// Watch, if set, is shown the text that gives no event, and ends the pass with
	// [ErrOtherFormat] if that may hold a record.
	Watch *Survey
	// SkipBytes is the offset up to which pieces are dropped unparsed.
	SkipBytes int64
	// BlockBytes, if set, makes blocks smaller than the ranges that are read.
	BlockBytes int
}

// Parse parses a log, and waits for its pieces. Of several errors it returns
// the first in the log, however the pieces were scheduled.
func (j Job) Parse(ctx context.Context, source *Source) error {
	p := pass{Job: j, cursor: source.newCursor(WholeLog)}
	p.block.Line = 1
	err := p.parseBlocks(ctx)
	p.Sink.Close()
	p.pieces.Wait()
	p.cursor.close()
	return cmp.Or(p.pieceErr, err)
}

// parseBlock takes a watch as [Job.Watch] does.
func parseBlock(parser record.Parser, block *record.Block, sink record.Sink, watch *Survey) (err error) {
	defer contain(&err)
	out := record.NewOutput(sink)
	defer out.Release()
	if err := parser.Parse(block, out); err != nil || watch == nil {
		return err
	}
	for _, gap := range out.Gaps(block) {
		if err := watch.check(gap); err != nil {
			return err
		}
	}
	return nil
}

// pass is a Job under way. Its Parser and Sink are those for the text after the last cut.
type pass struct {
	Job
	cursor cursor
	block  record.Block
	// inLongLine is set in the middle of a line that is too long.
	inLongLine bool
	// cutLine is what the parser has gone past of the line in which it stopped.
	cutLine string

	pieces sync.WaitGroup
	mutex  sync.Mutex
	// pieceErr is the error of the earliest piece that failed, which starts at failedOffset.
	pieceErr     error
	failedOffset int64
}

func (p *pass) parseBlocks(ctx context.Context) (err error) {
	defer contain(&err)
	for !p.block.Last {
		if err := cmp.Or(ctx.Err(), p.pieceFailure()); err != nil {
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
		if err := parseBlock(p.Parser, &p.block, p.Sink, p.Watch); err != nil {
			return err
		}
		if len(p.block.Rest()) > record.MaxBytes {
			if err := p.rejectLongRecord(); err != nil {
				return err
			}
		}
		p.noteCutLine()
	}
	return nil
}

// refill makes the next block from what the parser left and new text. A block ends one
// byte past the longest record, so whether a record is too long depends on it alone.
func (p *pass) refill() error {
	keptBytes := len(p.block.Rest())
	moreBytes := max(1, record.MaxBytes+1-keptBytes)
	if p.BlockBytes > 0 {
		moreBytes = min(moreBytes, max(p.BlockBytes, keptBytes))
	}
	text, err := p.cursor.extend(keptBytes, moreBytes)
	p.block = record.Block{
		Text:     text,
		Offset:   p.block.Offset + int64(p.block.At),
		Closed:   p.cursor.isDone(),
		Last:     p.cursor.isDone(),
		Position: record.Position{Line: p.block.Line},
	}
	if err != nil || p.cutLine == "" {
		return err
	}
	lineEnd, _, _ := strings.Cut(text, "\n")
	line := p.cutLine + lineEnd
	p.cutLine = ""
	return p.Watch.check(line)
}

// noteCutLine lets the Watch see a line whole although it lies in two blocks, and the
// parser, which looks only for the next "{" or "<c>", has gone past its start.
func (p *pass) noteCutLine() {
	if p.Watch != nil && !p.block.Last {
		passed := p.block.Text[max(0, p.block.At-leadBytes):p.block.At]
		p.cutLine = passed[strings.LastIndexByte(passed, '\n')+1:]
	}
}

// cutPiece drops most of the block or shares it out, if the format allows a cut in it.
func (p *pass) cutPiece() bool {
	splitter, canSplit := p.Parser.(record.Splitter)
	if !canSplit || p.block.Last || p.NextSink == nil {
		return false
	}
	length, nextParser := splitter.Split(p.block.Rest())
	if length == 0 {
		return false
	}
	parser, piece := p.Parser, p.block
	piece.Text, piece.Closed = piece.Text[:piece.At+length], true
	p.Parser = nextParser
	p.block.Advance(length)
	releaseText := p.cursor.detach(len(p.block.Rest()))
	if piece.Offset+int64(len(piece.Text)) <= p.SkipBytes {
		releaseText()
		return true
	}
	sink := p.Sink
	p.Sink = p.NextSink()
	p.pieces.Add(1)
	p.cursor.source.share(func() {
		defer p.pieces.Done()
		defer releaseText()
		defer sink.Close()
		if err := parseBlock(parser, &piece, sink, p.Watch); err != nil {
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

func (p *pass) pieceFailure() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.pieceErr
}

func (p *pass) rejectLongRecord() error {
	start := p.block.Position
	p.block.Advance(len(p.block.Rest()))
	out := record.NewOutput(p.Sink)
	defer out.Release()
	out.Reject(&p.block, start, record.TooLong)
	p.inLongLine = !strings.HasSuffix(p.block.Text, "\n")
	if p.Watch == nil {
		return nil
	}
	return p.Watch.check(p.block.Text[start.At:])
}

func (p *pass) skipLine() {
	_, ok := p.block.NextLine()
	if ok {
		p.inLongLine = false
	} else {
		p.block.At = len(p.block.Text)
	}
}
