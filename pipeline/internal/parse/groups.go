package parse

import (
	"sync"

	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// GroupIndex tells where the parsed events of a group are, without their being read.
type GroupIndex struct {
	// Related holds the groups that are folded with others, such as the tasks of a Slurm array.
	Related keys.Set
	// Days holds a [spill.Day] for each day on which any other group has events.
	Days []spill.Name
}

func (g *GroupIndex) add(others []GroupIndex) {
	related := []keys.Set{g.Related}
	for _, other := range others {
		related, g.Days = append(related, other.Related), append(g.Days, other.Days...)
	}
	g.Related = keys.Union(related...)
}

// noteRelated adds what an event shows of related groups. key is the event's.
func noteRelated(related *keys.Builder, key spill.Key, event *schemas.Event) {
	group := keys.Group(key)
	if raw, isLinked := transform.Link(event); isLinked {
		related.AddLink(group, raw)
	} else if !startsFamily(group) {
		related.Add(keys.Family(group))
	}
}

func startsFamily(group transform.Group) bool {
	first, _ := group.Family()
	return group == first
}

// groupIndexer makes a task's part of the [GroupIndex], for all its goroutines.
type groupIndexer struct {
	mutex   sync.Mutex
	related keys.Builder
	days    *spill.Writer
}

func (x *groupIndexer) addRelated(related keys.Set) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for _, groups := range related {
		x.related.Add(groups)
	}
}

func (x *groupIndexer) addDays(eventKeys []spill.Key) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for _, key := range eventKeys {
		if startsFamily(keys.Group(key)) {
			x.days.Add(spill.Entry{Key: key.WithoutBucket(), Kind: spill.Day, Number: uint64(keys.Day(key))})
		}
	}
}

func (x *groupIndexer) close() (GroupIndex, error) {
	days, err := x.days.Close()
	return GroupIndex{Related: x.related.Set(), Days: []spill.Name{days}}, err
}
