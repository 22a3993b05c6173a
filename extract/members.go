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
	// share is nil if all members are visited in turn.
	share func(work func())
	count int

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

// shares reports whether a member goes to share whole. A large one stays on the
// calling goroutine, and its pieces are shared instead. So shared work never waits
// for other shared work, which could leave all workers waiting for each other.
func (m *members) shares(log *Log) bool { return m.share != nil && log.SizeBytes < heldBytes }

// start has visit called for a member, now or on another goroutine.
func (m *members) start(log *Log, visit func() error) {
	if !m.shares(log) {
		m.note(log.Member, visit())
		return
	}
	log.isShared = true
	m.shared.Add(1)
	m.share(func() {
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

func (m *members) visitStream(ctx context.Context, log *Log, source io.Reader) error {
	// A member's stated size is that after unpacking, so it may exceed the bundle's.
	content := peekStream(source, min(log.SizeBytes, m.bundle.SizeBytes))
	defer content.release()
	return m.visitContent(ctx, log, content)
}
