package columnar

// dictionary numbers the distinct strings of a column chunk.
type dictionary struct {
	entries []string
	index   map[string]int32
	// follower[i] is the entry that last came after entry i. Runs of one value
	// and the fixed order of a record's keys both skip the map this way.
	follower []int32
	previous int32
}

func (d *dictionary) lookup(text string) int32 {
	if len(d.entries) > 0 {
		if guess := d.follower[d.previous]; d.entries[guess] == text {
			d.previous = guess
			return guess
		}
	}
	number, known := d.index[text]
	if !known {
		if d.index == nil {
			d.index = map[string]int32{}
		}
		number = int32(len(d.entries))
		d.index[text] = number
		d.entries, d.follower = append(d.entries, text), append(d.follower, number)
	}
	d.follower[d.previous], d.previous = number, number
	return number
}

func (d *dictionary) reset() {
	clear(d.index)
	clear(d.entries)
	d.entries, d.follower, d.previous = d.entries[:0], d.follower[:0], 0
}
