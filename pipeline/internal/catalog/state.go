package catalog

import (
	"bytes"
	"encoding/gob"
	"errors"
	"slices"

	"github.com/joblake/joblake/load"
)

// A stored catalog is a gob stream: a header, then the logs and the files in
// chunks. As one value it would need several times its size to be encoded.
type header struct {
	// Logs and Files are counts. The first release, which stored a Catalog as one
	// value, cannot decode that, and so rebuilds its state rather than misread it.
	Logs, Files             int
	SlurmCluster, Detection string
	Refusals                []Refusal
	Doubled                 []load.Omission
	SacctColumns            []string
}

const (
	chunkLength = 1024
	// These are about what a log and a file take when stored, besides their paths.
	storedLogBytes, storedFileBytes = 160, 48
)

// Encode returns the catalog as bytes.
func (c *Catalog) Encode() ([]byte, error) {
	var state bytes.Buffer
	sizeBytes := len(c.Logs)*storedLogBytes + len(c.Files)*storedFileBytes
	for _, log := range c.Logs {
		sizeBytes += len(log.Path)
	}
	for _, file := range c.Files {
		sizeBytes += len(file.Path)
	}
	state.Grow(sizeBytes)
	encoder := gob.NewEncoder(&state)
	err := encoder.Encode(header{len(c.Logs), len(c.Files), c.SlurmCluster, c.Detection, c.Refusals, c.Doubled, c.SacctColumns})
	err = errors.Join(err, encodeChunks(encoder, c.Logs), encodeChunks(encoder, c.Files))
	return state.Bytes(), err
}

func encodeChunks[T any](encoder *gob.Encoder, items []T) error {
	for chunk := range slices.Chunk(items, chunkLength) {
		if err := encoder.Encode(chunk); err != nil {
			return err
		}
	}
	return nil
}

// Decode reads a catalog that any release has stored.
func Decode(state []byte) (*Catalog, error) {
	decoder := gob.NewDecoder(bytes.NewReader(state))
	var stored header
	if decoder.Decode(&stored) != nil {
		whole := new(Catalog)
		return whole, gob.NewDecoder(bytes.NewReader(state)).Decode(whole)
	}
	logs, logsErr := decodeChunks[*Log](decoder, stored.Logs)
	files, filesErr := decodeChunks[*File](decoder, stored.Files)
	c := &Catalog{
		Logs: logs, Files: files, SlurmCluster: stored.SlurmCluster, Detection: stored.Detection,
		Refusals: stored.Refusals, Doubled: stored.Doubled, SacctColumns: stored.SacctColumns,
	}
	c.shareTexts()
	return c, errors.Join(logsErr, filesErr)
}

// shareTexts keeps one copy of each text that decoding has repeated.
func (c *Catalog) shareTexts() {
	texts := map[string]string{}
	for _, log := range c.Logs {
		for _, text := range [...]*string{&log.Format, &log.Zone, &log.YearSource, &log.SlurmClusters} {
			if _, ok := texts[*text]; !ok {
				texts[*text] = *text
			}
			*text = texts[*text]
		}
	}
	for _, file := range c.Files {
		if len(file.Logs) == 1 && file.Logs[0] < len(c.Logs) && c.Logs[file.Logs[0]].Path == file.Path {
			file.Path = c.Logs[file.Logs[0]].Path
		}
	}
}

func decodeChunks[T any](decoder *gob.Decoder, count int) (items []T, err error) {
	for len(items) < count && err == nil {
		var chunk []T
		err = decoder.Decode(&chunk)
		items = append(items, chunk...)
	}
	return items, err
}
