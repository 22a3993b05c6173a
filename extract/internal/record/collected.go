package record

import "strings"

// A dump of etl collect opens with CollectedMark and what it holds, and closes with
// CollectedClosing and the number of its rows.
const (
	CollectedMark    = "# etl collect: "
	CollectedClosing = CollectedMark + "end, rows "
)

var unescaper = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\x7c`, "|")

// Unescape returns the value that a dump of etl collect has written as text.
func Unescape(text string) string { return unescaper.Replace(text) }
