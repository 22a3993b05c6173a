package columnar

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// This file chooses the encoding of each chunk, by what comes out smallest after zstd.
// It uses only those that Spark 3.3 reads with its default settings.

// addValues adds the values of a leaf to the page, after writing their dictionary if
// they get one. It also gives the chunk their bounds.
func (w *pageWriter) addValues(column *columnBuffer, leaf int) (format.Encoding, error) {
	if column.valueCount() == 0 {
		return format.Plain, nil
	}
	if isMapValue := leaf == 1; isMapValue {
		// Neighbours among a map's values belong to different keys, and have little in common.
		column.text.clean()
		w.page = w.textDeltas.appendWhole(w.page, &column.text)
		return format.DeltaByteArray, nil
	}
	switch column.storage {
	case ints, floats:
		return w.addNumbers(column.numbers, column.storage)
	case bools:
		w.addBools(column.numbers)
		return format.Plain, nil
	case dates:
		for _, day := range column.numbers {
			w.page = binary.LittleEndian.AppendUint32(w.page, uint32(day))
		}
		w.chunk.Statistics = numberBounds(dates, column.numbers).statistics(4)
		return format.Plain, nil
	case plainText:
		return w.addPlainText(&column.text)
	default:
		return format.RLEDictionary, w.addDictionaryText(column)
	}
}

func (w *pageWriter) addBools(numbers []int64) {
	bitmap := extend(&w.page, (len(numbers)+7)/8)
	clear(bitmap)
	for i, bit := range numbers {
		bitmap[i/8] |= byte(bit) << (i % 8)
	}
	w.chunk.Statistics = numberBounds(bools, numbers).statistics(1)
}

func (w *pageWriter) addNumbers(numbers []int64, kind storage) (format.Encoding, error) {
	if hasFewValues := w.numbers.build(numbers); hasFewValues {
		entries := w.numbers.entries
		w.chunk.Statistics = numberBounds(kind, entries).statistics(wordBytes)
		w.scratch = appendPlain(w.scratch[:0], entries)
		if err := w.writeDictionary(w.scratch, len(entries)); err != nil {
			return 0, err
		}
		return format.RLEDictionary, w.addIndexes(w.numbers.indexes, len(entries))
	}
	bounds := numberBounds(kind, numbers)
	w.chunk.Statistics = bounds.statistics(wordBytes)
	if kind == floats || uint64(bounds[1]-bounds[0]) > maxDeltaSpan || areWholeKiB(numbers) {
		w.page = appendPlain(w.page, numbers)
		return format.Plain, nil
	}
	w.page = appendDeltas(w.page, numbers)
	return format.DeltaBinaryPacked, nil
}

// areWholeKiB is true of most sizes of memory. As PLAIN, their bytes of zeros stay zeros,
// while those of a negative difference do not.
func areWholeKiB(numbers []int64) bool {
	return !slices.ContainsFunc(numbers, func(number int64) bool { return number%1024 != 0 })
}

func appendPlain(dst []byte, numbers []int64) []byte {
	words := extend(&dst, wordBytes*len(numbers))
	for i, number := range numbers {
		binary.LittleEndian.PutUint64(words[wordBytes*i:], uint64(number))
	}
	return dst
}

func (w *pageWriter) addPlainText(text *textBuffer) (_ format.Encoding, err error) {
	text.clean()
	// The job ids of events are short and stand in runs, each of which is one match for zstd.
	const shortTextBytes = 12
	isRepeat := func(i int) bool { return bytes.Equal(text.at(i), text.at(i-1)) }
	if len(text.bytes) < shortTextBytes*text.count() && mostlyRepeats(text.count(), isRepeat) {
		w.scratch, err = parquet.Plain.EncodeByteArray(w.scratch[:0], text.bytes, text.ends)
		w.page = append(w.page, w.scratch...)
		return format.Plain, err
	}
	w.page = w.textDeltas.appendShortest(w.page, text)
	return format.DeltaByteArray, nil
}

func (w *pageWriter) addDictionaryText(column *columnBuffer) (err error) {
	entries := &column.dictionary.entries
	entries.clean()
	if !column.isRepeated() {
		w.chunk.Statistics = textBounds(entries)
	}
	w.scratch, err = parquet.Plain.EncodeByteArray(w.scratch[:0], entries.bytes, entries.ends)
	if err != nil {
		return err
	}
	if err := w.writeDictionary(w.scratch, entries.count()); err != nil {
		return err
	}
	return w.addIndexes(column.indexes, entries.count())
}

// addIndexes adds the width of a dictionary's indexes in bits, and then the indexes.
func (w *pageWriter) addIndexes(indexes []int32, entries int) (err error) {
	bitWidth := bits.Len(uint(entries - 1))
	isRepeat := func(i int) bool { return indexes[i] == indexes[i-1] }
	switch {
	case bitWidth == 0:
		w.page = appendRepeatHeader(append(w.page, 0), len(indexes))
	case bitWidth > 4 && (bitWidth <= 8 || mostlyRepeats(len(indexes), isRepeat)):
		// Parquet packs the bits of runs under eight values, such as the user of a job's
		// five events. In whole bytes equal indexes stay equal bytes, and zstd finds them.
		w.page = appendWholeBytes(w.page, indexes, (bitWidth+7)/8)
	default:
		encoding := parquet.RLE
		encoding.BitWidth = bitWidth
		w.scratch, err = encoding.EncodeInt32(w.scratch[:0], indexes)
		w.page = append(append(w.page, byte(bitWidth)), w.scratch...)
	}
	return err
}

// appendWholeBytes appends indexes as one bit-packed run, whose width is whole bytes.
func appendWholeBytes(dst []byte, indexes []int32, widthBytes int) []byte {
	groups := (len(indexes) + 7) / 8
	dst = appendPackedHeader(append(dst, byte(8*widthBytes)), groups)
	// Each index is written as a whole word, whose rest the next overwrites.
	packed := extend(&dst, 8*groups*widthBytes+wordBytes)
	for i, index := range indexes {
		binary.LittleEndian.PutUint64(packed[i*widthBytes:], uint64(index))
	}
	clear(packed[len(indexes)*widthBytes:])
	return dst[:len(dst)-wordBytes]
}

// mostlyRepeats reports whether most of count values equal the one before, by the first thousand.
func mostlyRepeats(count int, isRepeat func(i int) bool) bool {
	sampled, repeats := min(count, 1000), 0
	for i := 1; i < sampled; i++ {
		if isRepeat(i) {
			repeats++
		}
	}
	return 2*repeats > sampled
}
