package task

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/fxamacker/cbor/v2"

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

// canonical gives equal values the same bytes in any process. gob does not, since it
// sends a map in any order.
var canonical, _ = cbor.CoreDetEncOptions().EncMode()

// keysOf returns for each task a hash of all that decides its result.
func keysOf[T any](lakeStamp string, shared any, tasks []T) ([]spread.Key, error) {
	sharedBytes, err := canonical.Marshal([]any{lakeStamp, shared})
	if err != nil {
		return nil, err
	}
	sharedHash := xxh3.Hash128(sharedBytes)
	keys := make([]spread.Key, len(tasks))
	for i, task := range tasks {
		whole, err := canonical.Marshal([]any{sharedHash, task})
		if err != nil {
			return nil, err
		}
		keys[i] = xxh3.Hash128(whole).Bytes()
	}
	return keys, nil
}
