package columnar

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go"
)

// levelEncoder encodes the levels with which a data page begins. They say which rows
// are NULL, and which items of a list or map belong to which row.
type levelEncoder struct {
	// encoded holds count levels of each kind.
	encoded []byte
	count   int

	repetitions, definitions, runs []byte
}

func (l *levelEncoder) encode(column *columnBuffer, rows int) error {
	l.encoded = l.encoded[:0]
	if column.isRepeated() {
		return l.encodeItems(column.counts, rows)
	}
	// In Parquet's hybrid encoding, a column that is all or never NULL is one
	// repeated level, and any other is its bitmap as it stands.
	l.count = rows
	if values := column.valueCount(); values == 0 || values == rows {
		l.runs = append(appendRepeatHeader(l.runs[:0], rows), byte(values/rows))
	} else {
		bitmapBytes := (rows + 7) / 8
		l.runs = appendPackedHeader(l.runs[:0], bitmapBytes)
		end := len(l.runs) + bitmapBytes
		for _, word := range column.filled {
			l.runs = binary.LittleEndian.AppendUint64(l.runs, word)
		}
		clear(extend(&l.runs, max(end-len(l.runs), 0)))
		l.runs = l.runs[:end]
	}
	l.addRuns()
	return nil
}

// encodeItems gives levels to each item, and to each row without any. The rows
// [a b], [] and NULL have the repetitions 0 1 0 0 and the definitions 2 2 1 0.
func (l *levelEncoder) encodeItems(counts []int32, rows int) error {
	counted := 0
	for _, count := range counts {
		counted += max(int(count), 1)
	}
	l.count = counted + rows - len(counts)
	repetitions, definitions := resize(&l.repetitions, l.count), resize(&l.definitions, l.count)
	fill(repetitions[:counted], 1)
	fill(definitions[:counted], levelItem)
	clear(repetitions[counted:])
	clear(definitions[counted:])
	at := 0
	for _, count := range counts {
		repetitions[at] = 0
		definitions[at] = byte(levelPresent + min(count, 1))
		at += max(int(count), 1)
	}
	if err := l.addLevels(repetitions, 1); err != nil {
		return err
	}
	return l.addLevels(definitions, 2)
}

// fill copies ever longer parts, which is many times as fast as a loop over bytes.
func fill(levels []byte, level byte) {
	for done := copy(levels, []byte{level}); done < len(levels); {
		done += copy(levels[done:], levels[:done])
	}
}

func (l *levelEncoder) addLevels(levels []byte, bitWidth int) (err error) {
	encoding := parquet.RLE
	encoding.BitWidth = bitWidth
	l.runs, err = encoding.EncodeLevels(l.runs[:0], levels)
	l.addRuns()
	return err
}

func (l *levelEncoder) addRuns() {
	l.encoded = append(binary.LittleEndian.AppendUint32(l.encoded, uint32(len(l.runs))), l.runs...)
}

// appendRepeatHeader begins a run of the hybrid encoding in which one value stands count times.
func appendRepeatHeader(dst []byte, count int) []byte {
	return binary.AppendUvarint(dst, uint64(count)<<1)
}

// appendPackedHeader begins a run of the hybrid encoding that has groups of eight bit-packed values.
func appendPackedHeader(dst []byte, groups int) []byte {
	return binary.AppendUvarint(dst, uint64(groups)<<1|1)
}
