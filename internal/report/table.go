package report

import (
	"cmp"
	"fmt"
	"math"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// table is a section of the page. Its first TextColumns hold names, the rest figures.
type table struct {
	ID, Title, Note string
	// IfEmpty is said in place of a table without rows. Without it, such a table is left out.
	IfEmpty     string
	Headings    []string
	TextColumns int
	Rows        [][]cell
}

// cell is a value as people read it and, if it is a known figure, in full.
type cell struct {
	Text  string
	Exact schemas.Float
}

func text(value string) cell { return cell{Text: cmp.Or(terminal.Printable(value), words.Unknown)} }

func count(n int64) cell { return cell{words.Number(schemas.IntOf(n)), schemas.FloatOf(float64(n))} }

func hours(seconds schemas.Float) cell {
	return cell{words.Hours(seconds), query.Scaled(seconds, 1.0/3600)}
}

func duration(seconds schemas.Float) cell { return cell{words.Duration(seconds), seconds} }

func percent(ratio schemas.Float) cell { return cell{words.Percent(ratio), ratio} }

func money(amount schemas.Float) cell { return cell{words.TwoPlaces(amount), amount} }

// roundMoney drops the cents of an amount that would be too wide for a headline.
func roundMoney(amount schemas.Float) cell {
	if amount.Value() < 1e5 {
		return money(amount)
	}
	return cell{count(int64(math.Round(amount.Value()))).Text, amount}
}

// label names the cluster only where there is more than one.
func (f *figures) label(cluster, name string) cell {
	if len(f.Clusters) > 1 {
		return text(cmp.Or(name, words.Unknown) + " (" + f.withoutUserNames(cluster) + ")")
	}
	return text(name)
}

// topOf adds to a note how much of a long list is shown.
func topOf(all int64, note string) string {
	if all <= rankedRows {
		return note
	}
	return fmt.Sprintf("The first %d of %s. %s", rankedRows, count(all).Text, note)
}
