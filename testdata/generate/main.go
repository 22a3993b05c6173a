// Generate writes the Slurm logs of testdata/archive: sixteen months of a small, made-up centre.
// It is seeded and counts in whole numbers, so every machine gives the same text.
//
//	go run ./testdata/generate testdata/archive
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
)

var random = rand.New(rand.NewPCG(2025, 3))

// between includes both ends.
func between(low, high int) int { return low + random.IntN(high-low+1) }

func chance(percent int) bool { return random.IntN(100) < percent }

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./testdata/generate FOLDER")
	}
	folder := os.Args[1]
	attempts := schedule(submissions())
	for month := opening; month.Before(closing); month = month.AddDate(0, 1, 0) {
		dump := sacctDump(attempts, minuteOf(month), min(minuteOf(month.AddDate(0, 1, 0)), minuteOf(closing)))
		write(filepath.Join(folder, month.Format("sacct-2006-01.txt.gz")), compressed(dump))
	}
	write(filepath.Join(folder, "sacctmgr-events.txt"), []byte(eventDump()))
	write(filepath.Join(folder, "sacctmgr-reservations.txt"), []byte(reservationDump()))
}

func compressed(text string) []byte {
	var buffer bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&buffer, gzip.BestCompression) // Only an unknown level fails.
	_, err := writer.Write([]byte(text))
	if err := errors.Join(err, writer.Close()); err != nil {
		log.Fatal(err)
	}
	return buffer.Bytes()
}

func write(path string, content []byte) {
	if err := os.WriteFile(path, content, 0o644); err != nil {
		log.Fatal(err)
	}
}
