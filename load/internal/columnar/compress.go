package columnar

import "github.com/klauspost/compress/zstd"

// compressor makes a zstd frame of each page.
type compressor struct{ zstd *zstd.Encoder }

// appendFrame appends page, compressed.
func (c *compressor) appendFrame(dst, page []byte) (_ []byte, err error) {
	const windowBytes = 256 << 10
	if c.zstd == nil {
		// Measured values have few repeats, so only entropy coding shrinks them.
		// The page's header has a checksum already.
		c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(windowBytes), zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderCRC(false))
		if err != nil {
			return nil, err
		}
	}
	return c.zstd.EncodeAll(page, dst), nil
}
