package zones

import "fmt"

const (
	wrongYear = "records of the kind %s have no year, and were read%s too %s, as other times of the same jobs show; " +
		"those jobs are counted once, but others of that log may lie in the wrong year; " +
		"load that log again with --year YEAR --replace"
	wrongZone = "records of the kind %s were read in a zone that puts them%s too %s, " +
		"as other times of the same jobs show; those jobs are counted once and have the doubt zone_conflict; " +
		"load that log again with %s --replace"
)

// warning is the same for all jobs whose records of one kind were moved alike.
func warning(kind string, by shift) string {
	if by.seconds == 0 {
		years := int64(by.years)
		return fmt.Sprintf(wrongYear, kind, amount(years, "year"), direction(years))
	}
	flags := "--timezone ZONE"
	if by.years != 0 {
		flags += " --year YEAR"
	}
	offset := amount(by.seconds/hourSeconds, "hour") + amount(by.seconds%hourSeconds/minuteSeconds, "minute")
	return fmt.Sprintf(wrongZone, kind, offset, direction(by.seconds), flags)
}

// amount returns " 6 hours", or nothing for 0.
func amount(count int64, unit string) string {
	switch abs(count) {
	case 0:
		return ""
	case 1:
		return " 1 " + unit
	default:
		return fmt.Sprintf(" %d %ss", abs(count), unit)
	}
}

func direction(added int64) string {
	if added < 0 {
		return "late"
	}
	return "early"
}
