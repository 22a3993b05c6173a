package task

import (
	"sync"
	"sync/atomic"
)

// spareCores lends the workers that have no task left to the tasks that are
// still running, so that one large file keeps all of them busy.
type spareCores struct {
	idle, lent atomic.Int64
	pieces     sync.WaitGroup
}

func (s *spareCores) add(workers int) { s.idle.Add(int64(workers)) }

// share starts one piece more than there are idle workers, so that a core which
// finishes a piece finds the next one ready. Pieces never wait for a core, so
// one may share pieces of its own and wait for them.
func (s *spareCores) share(piece func()) {
	idle, lent := s.idle.Load(), s.lent.Add(1)
	if idle == 0 || lent > idle+1 {
		s.lent.Add(-1)
		piece()
		return
	}
	s.pieces.Go(func() {
		defer s.lent.Add(-1)
		piece()
	})
}
