package extract

import (
	"errors"
	"io"
)

// A compressed file may expand to the larger of these two limits. Logs shrink by
// a factor of 5 to 100, so only a damaged or hostile file passes both, and it
// would otherwise fill the scratch folder.
const (
	maxExpansionRatio  = 1000
	freeExpansionBytes = 1 << 30
)

var errExpandsTooFar = errors.New("the file expands to more than 1 GiB and more than 1,000 times its size, " +
	"which is the limit; if it really is a log, decompress it first")

// limitExpansion fails once plain has given more than storedBytes may expand to.
func limitExpansion(plain io.Reader, storedBytes int64) io.Reader {
	return &expansionReader{plain: plain, storedBytes: storedBytes}
}

type expansionReader struct {
	plain                   io.Reader
	storedBytes, plainBytes int64
}

func (e *expansionReader) Read(buffer []byte) (int, error) {
	read, err := e.plain.Read(buffer)
	e.plainBytes += int64(read)
	if e.plainBytes > freeExpansionBytes && e.plainBytes/maxExpansionRatio > e.storedBytes {
		return read, errExpandsTooFar
	}
	return read, err
}
