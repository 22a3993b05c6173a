package parse

import "sync/atomic"

// progress reports the way through one file. Parsers count decompressed text,
// so it stops at the size of the file as stored.
type progress struct {
	report    func(sizeBytes int64)
	leftBytes atomic.Int64
}

func newProgress(report func(int64), sizeBytes int64) *progress {
	p := &progress{report: report}
	p.leftBytes.Store(sizeBytes)
	return p
}

func (p *progress) add(sizeBytes int64) {
	if done := sizeBytes + min(p.leftBytes.Add(-sizeBytes), 0); done > 0 && p.report != nil {
		p.report(done)
	}
}
