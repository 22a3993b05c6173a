package catalog

import (
	"slices"
	"sync"
)

// Index is the logs of a catalog at one moment, for tasks to look them up in.
// Each of its tables is built when it is first needed.
type Index struct {
	Logs []*Log

	heads      lazy[heads]
	firstLines lazy[map[uint64]*Log]
	ids        lazy[map[string]*Log]
}

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(build func() T) T {
	l.once.Do(func() { l.value = build() })
	return l.value
}

type heads struct {
	positions map[int64][]int
	// sizes has a bit for each size of head in positions.
	sizes int
}

// Index returns an index of the logs as they are now.
func (c *Catalog) Index() *Index { return &Index{Logs: slices.Clone(c.Logs)} }

func (x *Index) byHead() heads {
	return x.heads.get(func() heads {
		found := heads{positions: make(map[int64][]int, len(x.Logs))}
		for position, log := range x.Logs {
			found.positions[log.Content.HeadHash] = append(found.positions[log.Content.HeadHash], position)
			found.sizes |= headBytes(log.Content.Bytes)
		}
		return found
	})
}

// StartingWith returns a log whose first record has that hash and no year, or nil.
func (x *Index) StartingWith(firstLineHash uint64) *Log {
	return x.firstLines.get(func() map[uint64]*Log {
		logs := map[uint64]*Log{}
		for _, log := range x.Logs {
			if log.FirstLineHash != 0 && len(log.OverruledBy) == 0 {
				logs[log.FirstLineHash] = log
			}
		}
		return logs
	})[firstLineHash]
}

// WithID returns the log that has the id, or nil.
func (x *Index) WithID(id string) *Log {
	return x.ids.get(func() map[string]*Log {
		logs := make(map[string]*Log, len(x.Logs))
		for _, log := range x.Logs {
			logs[log.ID] = log
		}
		return logs
	})[id]
}
