package update

import (
	"context"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// link joins two Slurm families: a record names its job both as 123_4 and as
// 130, so records that say only 130 belong with array 123.
type link [2]uint64

func isLink(event *schemas.Event) bool {
	return event.RawJobNumber.Valid() && event.RawJobNumber != event.JobNumber
}

func appendLink(links []link, event *schemas.Event) []link {
	if !isLink(event) {
		return links
	}
	return appendNew(links, link{eventFamily(event), slurmFamily(event.RawJobNumber.Value())})
}

// kin is a union-find over families. A family that is absent is its own root.
type kin map[uint64]uint64

func (k kin) root(family uint64) uint64 {
	for {
		parent, linked := k[family]
		if !linked {
			return family
		}
		if grandparent, ok := k[parent]; ok {
			k[family] = grandparent
		}
		family = parent
	}
}

func (k kin) join(l link) {
	if a, b := k.root(l[0]), k.root(l[1]); a != b {
		k[max(a, b)] = min(a, b)
	}
}

var idColumns = []string{"scheduler", "job_id", "job_number", "raw_job_number"}

// followLinks adds to touched every family that is linked to a touched one,
// here or in otherFiles. It returns the root of each that is not its own.
func (u *update) followLinks(ctx context.Context) (kin, error) {
	u.touched = sortedSet(u.touched)
	families := kin{}
	frontier := slices.DeleteFunc(slices.Clone(u.touched), func(family uint64) bool { return !isSlurm(family) })
	for {
		if err := u.findLinks(ctx, frontier); err != nil {
			return nil, err
		}
		for _, l := range u.links {
			families.join(l)
		}
		u.links = nil
		if frontier = u.untouchedKin(families); len(frontier) == 0 {
			break
		}
		u.touched = sortedSet(append(u.touched, frontier...))
	}
	roots := kin{}
	for family := range families {
		if u.isTouched(family) {
			roots[family] = families.root(family)
		}
	}
	return roots, nil
}

func (u *update) findLinks(ctx context.Context, families []uint64) error {
	query := load.Query{Columns: idColumns, JobNumbers: jobNumbers(families)}
	return u.each(ctx, len(u.otherFiles), func(ctx context.Context, w *worker, i int) error {
		var links []link
		err := scan(ctx, schemas.Events.Table, u.otherFiles[i], query, func(row schemas.Row) {
			schemas.Events.Unpack(row, &w.event)
			links = appendLink(links, &w.event)
		})
		u.locked(func() { u.links = append(u.links, links...) })
		return err
	})
}

// untouchedKin returns the families that share a root with a touched one and
// are not touched themselves.
func (u *update) untouchedKin(families kin) (found []uint64) {
	touchedRoots := map[uint64]bool{}
	for family := range families {
		if root := families.root(family); u.isTouched(family) || u.isTouched(root) {
			touchedRoots[root] = true
		}
	}
	for root := range touchedRoots {
		found = append(found, root)
	}
	for family := range families {
		if touchedRoots[families.root(family)] {
			found = append(found, family)
		}
	}
	return slices.DeleteFunc(found, u.isTouched)
}
