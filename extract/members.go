package extract

import (
	"cmp"
	"context"
	"io"
	"path"
	"sync"
)

const linkInBundle = "a link inside a bundle; the file that it names is read if the bundle holds it"

// members visits the members of one bundle, some of them on other goroutines.
type members struct {
	visitor
	bundle *Log
	count  int

	shared sync.WaitGroup
	mutex  sync.Mutex
	// err is the error of the earliest visit that failed, that of failedMember.
	err          error
	failedMember int
}

// newLog returns the Log of the next member.
func (m *members) newLog(name string, sizeBytes int64) *Log {
	log := &Log{Path: m.bundle.Path + "!" + path.Clean(name), SizeBytes: sizeBytes, Member: m.count}
	m.count++
	return log
}

// isSmall reports whether a member is shared out whole. A large one stays on the calling
// goroutine, so that only one at a time needs the scratch folder, and its pieces are shared.
func isSmall(member *Log) bool { return member.SizeBytes < heldBytes }

// start has visit called for a member, now or on another goroutine.
func (m *members) start(log *Log, visit func() error) {
	if !isSmall(log) {
		m.note(log.Member, visit())
		return
	}
	m.shared.Add(1)
	m.Share(func() {
		defer m.shared.Done()
		m.note(log.Member, visit())
	})
}

func (m *members) note(member int, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if err != nil && (m.err == nil || member < m.failedMember) {
		m.err, m.failedMember = err, member
	}
}

// stopped returns the reason not to start any more visits.
func (m *members) stopped(ctx context.Context) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return cmp.Or(m.err, ctx.Err())
}

// wait waits for all visits. Their errors come before that of the bundle itself.
func (m *members) wait(bundleErr error) error {
	m.shared.Wait()
	if m.count == 0 && bundleErr == nil {
		m.bundle.SkipReason = "a bundle without files"
		return m.visit(m.bundle)
	}
	return cmp.Or(m.err, bundleErr)
}

// visitStream visits a member whose bytes are being unpacked from the bundle.
func (m *members) visitStream(ctx context.Context, log *Log, source io.Reader) error {
	// A member's stated size is that after unpacking, so it may exceed the bundle's.
	storedBytes := min(log.SizeBytes, m.bundle.SizeBytes)
	return m.visitMember(ctx, log, contentOfStream(limitExpansion(source, storedBytes), m.ScratchDir))
}

// visitMember visits a member, which may itself be compressed, and closes its content.
func (m *members) visitMember(ctx context.Context, log *Log, stored *content) error {
	content := decompress(stored, min(log.SizeBytes, m.bundle.SizeBytes), m.ScratchDir)
	defer content.close()
	return m.visitContent(ctx, log, content)
}
