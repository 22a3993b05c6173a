package task

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"reflect"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/pipeline/internal/spread"
)

func encode[T any](value T) ([]byte, error) {
	var wire bytes.Buffer
	if err := gob.NewEncoder(&wire).Encode(value); err != nil {
		return nil, fmt.Errorf("cannot send a %T: %w", value, err)
	}
	return wire.Bytes(), nil
}

func decode[T any](wire []byte) (value T, err error) {
	if err := gob.NewDecoder(bytes.NewReader(wire)).Decode(&value); err != nil {
		return value, fmt.Errorf("cannot receive a %T: %w", value, err)
	}
	return value, nil
}

func throughBytes[T any](value T) (received T, err error) {
	wire, err := encode(value)
	if err != nil {
		return received, err
	}
	return decode[T](wire)
}

// splitCommon moves the fields in which all tasks agree to common, since gob
// would repeat for each task what they point to, such as the whole catalog.
func splitCommon[T any](tasks []T) (common T, own []T) {
	own = slices.Clone(tasks)
	field := func(task *T, i int) reflect.Value { return reflect.ValueOf(task).Elem().Field(i) }
	for i := range reflect.TypeFor[T]().NumField() {
		first := field(&tasks[0], i)
		differs := func(task T) bool { return !reflect.DeepEqual(first.Interface(), field(&task, i).Interface()) }
		if !first.CanSet() || slices.ContainsFunc(tasks, differs) {
			continue
		}
		field(&common, i).Set(first)
		for k := range own {
			field(&own[k], i).SetZero()
		}
	}
	return common, own
}

// decodePart undoes splitCommon.
func decodePart[T any](work spread.Work) ([]T, error) {
	common, err := decode[T](work.Common)
	if err != nil {
		return nil, err
	}
	tasks, err := decode[[]T](work.Tasks)
	for field, value := range reflect.ValueOf(common).Fields() {
		for k := 0; k < len(tasks) && !value.IsZero(); k++ {
			reflect.ValueOf(&tasks[k]).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
	return tasks, err
}

// keysOf returns a hash of each whole task, whichever of its fields are common.
func keysOf[T any](lakeStamp string, common T, own []T) []spread.Key {
	commonHashes := map[string]xxh3.Uint128{}
	for field, value := range reflect.ValueOf(common).Fields() {
		if !value.IsZero() {
			commonHashes[field.Name] = xxh3.Hash128(appendValue(nil, value))
		}
	}
	keys := make([]spread.Key, len(own))
	for i, task := range own {
		text := []byte(lakeStamp)
		for field, value := range reflect.ValueOf(task).Fields() {
			hash, isCommon := commonHashes[field.Name]
			if !isCommon && field.IsExported() {
				hash = xxh3.Hash128(appendValue(nil, value))
			}
			text = binary.AppendUvarint(binary.AppendUvarint(text, hash.Hi), hash.Lo)
		}
		keys[i] = xxh3.Hash128(text).Bytes()
	}
	return keys
}

// appendValue appends all that gob would send of a value. Unlike gob, it gives
// equal values the same bytes, in any process and whatever the order of a map.
func appendValue(text []byte, value reflect.Value) []byte {
	switch kind := value.Kind(); {
	case value.CanInt():
		return binary.AppendVarint(text, value.Int())
	case value.CanUint():
		return binary.AppendUvarint(text, value.Uint())
	case kind == reflect.String:
		return append(binary.AppendVarint(text, int64(value.Len())), value.String()...)
	case kind == reflect.Pointer || kind == reflect.Interface:
		if value.IsNil() {
			return append(text, 0)
		}
		return appendValue(append(text, 1), value.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		text = binary.AppendVarint(text, int64(value.Len()))
		for i := range value.Len() {
			text = appendValue(text, value.Index(i))
		}
		return text
	case kind == reflect.Map:
		var entries [][]byte
		for key, element := range value.Seq2() {
			entries = append(entries, appendValue(appendValue(nil, key), element))
		}
		slices.SortFunc(entries, bytes.Compare)
		return append(binary.AppendVarint(text, int64(len(entries))), slices.Concat(entries...)...)
	case kind == reflect.Struct:
		return appendStruct(text, value)
	default:
		return fmt.Append(text, value, ",")
	}
}

func appendStruct(text []byte, value reflect.Value) []byte {
	lengthBefore := len(text)
	for i := range value.NumField() {
		if field := value.Field(i); field.CanInterface() {
			text = appendValue(text, field)
		}
	}
	if len(text) == lengthBefore {
		// It has only hidden fields, as a time does, and so encodes itself.
		return fmt.Appendf(text, "%#v", value)
	}
	return text
}
