package export

import "github.com/joblake/joblake/schemas"

// layout turns the rows of a table of the lake into those of an export. They begin with
// the cluster. With a key they have pseudonyms for names, and lack the private columns.
type layout struct {
	table *schemas.Table
	// places has an entry for each column of the lake's table.
	places    []place
	pseudonym func(name string) string
	converted []byte
}

// place says what becomes of a column.
type place struct {
	position       int
	isLeftOut      bool
	isName, isList bool
}

func newLayout(stored *schemas.Table, key Key) *layout {
	l := &layout{
		table:     &schemas.Table{Name: stored.Name, Columns: []schemas.Column{{Name: "cluster", Type: schemas.TextType}}},
		pseudonym: key.pseudonymizer(),
	}
	for _, column := range stored.Columns {
		if key != nil && column.Privacy() == schemas.Private {
			l.places = append(l.places, place{isLeftOut: true})
			continue
		}
		l.places = append(l.places, place{
			position: len(l.table.Columns),
			isName:   key != nil && column.Privacy() != schemas.Public,
			isList:   column.Type == schemas.ListType,
		})
		l.table.Columns = append(l.table.Columns, column)
	}
	return l
}

// convert returns a row that is valid until the next call.
func (l *layout) convert(cluster string, stored schemas.Row) schemas.Row {
	row := schemas.AppendText(l.converted[:0], 0, []byte(cluster))
	for at := 0; at < len(stored); {
		to := &l.places[stored.Column(at)]
		start := len(row)
		if stored.IsNumber(at) {
			number, next := stored.Number(at)
			row, at = schemas.AppendInt(row, to.position, number.Int()), next // This keeps the bits of any type.
		} else {
			text, next := stored.Text(at)
			row, at = l.appendText(row, to, text), next
		}
		if to.isLeftOut {
			row = row[:start]
		}
	}
	l.converted = row
	return schemas.Borrow(row)
}

// appendText appends the cell of a text, or of a list whose packed items it is.
func (l *layout) appendText(row []byte, to *place, text string) []byte {
	switch {
	case !to.isName:
		return schemas.AppendText(row, to.position, []byte(text))
	case !to.isList:
		return schemas.AppendText(row, to.position, []byte(l.pseudonym(text)))
	default:
		names := itemsOf(text)
		for i, name := range names {
			names[i] = l.pseudonym(name)
		}
		return schemas.AppendList(row, to.position, names)
	}
}

func itemsOf(cell string) []string {
	items := []string{}
	for at := 0; at < len(cell); {
		item, next := schemas.Items(cell).Item(at)
		items, at = append(items, item), next
	}
	return items
}
