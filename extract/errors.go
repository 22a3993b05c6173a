package extract

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/joblake/joblake/extract/internal/feed"
)

// ErrTruncated is wrapped by the error for a compressed file or a bundle that ends early.
var ErrTruncated = errors.New("the file ends early; it may still be being written or copied")

var errDamaged = errors.New("the file is damaged or cannot be read")

// methodError names a method that a sound file is packed with.
type methodError string

func (m methodError) Error() string {
	return "packed with " + string(m) + ", a method that joblake cannot unpack; " +
		"unpack it first, or use gzip, zstd, xz or bzip2"
}

// trailingDataError counts as [ErrTruncated], since what came before it is sound.
type trailingDataError struct{}

func (trailingDataError) Error() string {
	return "the compressed data is followed by something else, which was not read; decompress the file to see it"
}

func (trailingDataError) Is(target error) bool { return target == ErrTruncated }

// explain puts a reading error, which may be nil, into the user's terms.
func explain(err error) error {
	if err == nil || isExplained(err) {
		return err
	}
	// Packages xz and bzip2 tell their errors apart only by text.
	switch text := err.Error(); {
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return methodError("a zstd window above 2 GiB")
	case strings.HasPrefix(text, "xz: ") && strings.Contains(text, "filter"):
		return methodError("an xz filter other than LZMA2")
	case errors.Is(err, zstd.ErrMagicMismatch),
		strings.HasSuffix(text, "bad magic value in continuation file"),
		text == "xz: invalid header magic bytes":
		return trailingDataError{}
	case errors.Is(err, io.ErrUnexpectedEOF):
		return ErrTruncated
	}
	return fmt.Errorf("%w: %w", errDamaged, err)
}

func isExplained(err error) bool {
	for _, ours := range [...]error{ErrScratch, ErrTruncated, errDamaged, errExpandsTooFar, feed.ErrChanged} {
		if errors.Is(err, ours) {
			return true
		}
	}
	return errors.As(err, new(methodError))
}
