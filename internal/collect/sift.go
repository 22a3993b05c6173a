package collect

import (
	"regexp"
	"slices"
	"strings"
)

// polledRecord is the text from a line that starts with JobId= to the next such line.
type polledRecord struct{ id, text string }

const recordStart = "JobId="

// siftRecords parts the text of scontrol show job into the records that can be trusted
// and the ids of listed jobs that have none such.
//
// scontrol escapes nothing, so the name of job 7 can make its record read:
//
//	JobId=7 JobName=a
//	   Account=forged
//	JobId=8 JobName=b
//	   Account=true
//
// Only the last line is not part of the name. The first half looks sound, and only the
// false id after it gives it away. So a record is doubted if the next one has a false id.
func siftRecords(text string, listed map[string]bool) (kept []polledRecord, doubted []string) {
	records := splitRecords(text)
	claims := map[string]int{}
	for _, record := range records {
		claims[record.id]++
	}
	isTrueID := func(id string) bool { return listed[id] && claims[id] == 1 }
	for i, record := range records {
		switch {
		case isTrueID(record.id) && (i+1 == len(records) || isTrueID(records[i+1].id)) && isPlainRecord(record.text):
			kept = append(kept, record)
		case listed[record.id]:
			doubted = append(doubted, record.id)
		}
	}
	slices.Sort(doubted)
	return kept, slices.Compact(doubted)
}

func splitRecords(text string) []polledRecord {
	var records []polledRecord
	for _, rest := range strings.Split("\n"+text, "\n"+recordStart)[1:] {
		id, _, _ := strings.Cut(rest, " ")
		records = append(records, polledRecord{id: id, text: recordStart + strings.TrimRight(rest, " \n")})
	}
	return records
}

var (
	firstLine = regexp.MustCompile(`^JobId=\d+ (?:(?:Array|Het|Pack)[A-Za-z]+=\S+ |SLUID=\S+ )*(?:JobName|Name)=`)
	keyAhead  = regexp.MustCompile(`^[A-Z][A-Za-z_/:]*=`)
)

// freeKeys have a user's own text as their value, up to the end of the line.
var freeKeys = strings.Fields(`Command SubmitLine WorkDir AdminComment SystemComment Comment Extra
	StdErr StdIn StdOut BurstBuffer`)

// firstLineKeys say which job a record is of.
var firstLineKeys = strings.Fields(`JobId JobID JobName Name ArrayJobId ArrayTaskId
	HetJobId HetJobOffset PackJobId PackJobOffset`)

// keyPlaces has the keys that bear on a bill, and that not every release prints. A forged one
// might not show as a duplicate, so each must stand between two keys that all releases print.
var keyPlaces = map[string]struct{ after, before string }{
	"TRES":        {"NumNodes", "Socks/Node"},
	"ReqTRES":     {"NumNodes", "Socks/Node"},
	"AllocTRES":   {"NumNodes", "Socks/Node"},
	"JOB_GRES":    {"Socks/Node", "MinCPUsNode"},
	"Reservation": {"MinCPUsNode", "Licenses"},
}

// misleading is text at which the reader of polls would end a line or begin another job.
var misleading = []string{"\r", "JOB DETAILS FOR JOB "}

// isPlainRecord reports whether each line of a record is one that scontrol wrote: it is
// indented and starts with a key, and no key is there twice or out of its place.
func isPlainRecord(text string) bool {
	first, body, _ := strings.Cut(text, "\n")
	// A first line with GroupId is read as a whole record of scontrol --oneliner.
	if !firstLine.MatchString(first) || strings.Contains(first, " GroupId=") ||
		slices.ContainsFunc(misleading, func(part string) bool { return strings.Contains(text, part) }) {
		return false
	}
	seen := map[string]bool{}
	for line := range strings.SplitSeq(body, "\n") {
		words := strings.Fields(line)
		switch {
		case len(words) == 0:
		case !strings.HasPrefix(line, "   ") || !keyAhead.MatchString(words[0]):
			return false
		case strings.HasPrefix(words[0], "Nodes=") && seen["Socks/Node"] && !seen["MinCPUsNode"]:
			// With --details each group of nodes has such a line.
		case !addKeys(seen, words):
			return false
		}
	}
	return seen["JobState"]
}

// addKeys adds the keys of a line to seen. It is false if one may not stand there.
func addKeys(seen map[string]bool, words []string) bool {
	for _, word := range words {
		key := strings.TrimSuffix(keyAhead.FindString(word), "=")
		if key == "" {
			continue
		}
		place, hasPlace := keyPlaces[key]
		if seen[key] || slices.Contains(firstLineKeys, key) || hasPlace && (!seen[place.after] || seen[place.before]) {
			return false
		}
		seen[key] = true
		if slices.Contains(freeKeys, key) {
			break
		}
	}
	return true
}
