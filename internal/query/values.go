package query

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// This file reads the values that people type in conditions.

// checkOrdered refuses an operator such as < for a field whose values have no order.
func (f *Field) checkOrdered(operator string) error {
	var instead string
	switch {
	case f.unit != nil || f.number != nil && f.Type != schemas.BoolType:
		return nil
	case f == sizeField:
		instead = "; to compare, use alloc_cpus"
	case strings.HasSuffix(f.Name, "job_id") && f.Kind == Column:
		instead = "; to compare, use job_number"
	case f.vocabulary != nil:
		instead = ", with any of " + strings.Join(f.vocabulary, ", ")
	}
	return AskErrorf("%s is no number or time, so it takes = or != and not %s%s", f.Name, operator, instead)
}

func (q Question) badValue(field *Field, value string) error {
	return AskErrorf("%s has no value such as %q; give one such as %s", field.Name, value, q.example(field))
}

// example returns some values that a condition on a field can have.
func (q Question) example(field *Field) string {
	switch {
	case field.unit != nil:
		return field.unit.format(q.Today)
	case field.Type == schemas.TimeType:
		return "2025-03-31, 2025-03-31T12:00 or yesterday"
	case field.Type == schemas.BoolType:
		return "true"
	case field.isSeconds():
		return "90, 30m, 2h, 1d12h or 2:00:00"
	case field.isBytes():
		return "1000, 512MiB or 4GiB"
	case field.isRatio():
		return "0.5 or 50%"
	case field.Type == schemas.FloatType:
		return "0.5"
	default:
		return "127"
	}
}

// A column's name ends in its unit.

func (f *Field) isSeconds() bool { return strings.HasSuffix(f.Name, "_seconds") }

func (f *Field) isBytes() bool { return strings.HasSuffix(f.Name, "_bytes") }

func (f *Field) isRatio() bool {
	return strings.HasSuffix(f.Name, "_efficiency") || strings.HasSuffix(f.Name, "_utilization")
}

// parseText returns a value of a text or a list as the lake spells it.
func (q Question) parseText(field *Field, value string) (string, error) {
	switch {
	case value == "":
	case field.vocabulary != nil:
		// Slurm's users know the states in capitals.
		word := PlainName(value)
		if !slices.Contains(field.vocabulary, word) {
			return "", AskErrorf("%s has no value %q; there are %s", field.Name, value, strings.Join(field.vocabulary, ", "))
		}
		return word, nil
	case field.unit != nil:
		text, isValid := field.unit.spell(value, q.Today)
		if !isValid {
			return "", q.badValue(field, value)
		}
		return text, nil
	}
	return value, nil
}

// interval is the numbers that a typed value stands for, as [Field.number] gives them. A day
// stands for all its moments, and any other value for itself. The zero interval is NULL.
type interval struct{ first, last schemas.Int }

func exactly(number schemas.Int) interval { return interval{number, number} }

func (i interval) holds(number schemas.Int) bool {
	return number.Valid() == i.first.Valid() && i.place(number) == 0
}

// place returns -1 for a number below the interval, 1 for one above it, and else 0.
func (i interval) place(number schemas.Int) int {
	switch {
	case number.Value() < i.first.Value():
		return -1
	case number.Value() > i.last.Value():
		return 1
	default:
		return 0
	}
}

func (q Question) parseNumber(field *Field, value string) (interval, error) {
	var parsed interval
	switch {
	case value == "":
		return interval{}, nil
	case field.Type == schemas.TimeType:
		parsed = q.parseTime(value)
	case field.Type == schemas.BoolType:
		if isTrue, err := strconv.ParseBool(value); err == nil {
			parsed = exactly(schemas.Int(schemas.BoolOf(isTrue)))
		}
	case field.Type == schemas.FloatType:
		parsed = exactly(schemas.Int(parseFloat(field, strings.ToLower(value))))
	default:
		parsed = exactly(parseInt(field, strings.ToLower(value)))
	}
	if !parsed.first.Valid() {
		return parsed, q.badValue(field, value)
	}
	return parsed, nil
}

// Each of the following returns NULL for a value that it cannot read.

// parseTime reads a time without an offset in the question's zone.
func (q Question) parseTime(value string) interval {
	if days, err := calendar.ParseDays(value, q.Today); err == nil {
		period := NewPeriod(days, q.Period.Zone)
		return interval{schemas.Int(period.from), schemas.IntOf(period.until.UnixMicro() - 1)}
	}
	value = strings.Replace(strings.ToUpper(value), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, value, q.Period.Zone); err == nil {
			return exactly(schemas.Int(schemas.TimeOf(moment)))
		}
	}
	return interval{}
}

func parseFloat(field *Field, value string) schemas.Float {
	if percent, isPercent := strings.CutSuffix(value, "%"); isPercent && field.isRatio() {
		// In decimal, so that 7% is 0.07 to the last digit.
		value = strings.TrimSpace(percent) + "e-2"
	}
	if number, err := strconv.ParseFloat(value, 64); err == nil {
		return schemas.FloatOf(number)
	}
	if field.isSeconds() {
		return parseDuration(value)
	}
	return schemas.Float{}
}

var (
	// slurmDuration always has three parts, since 2:00 is minutes to Slurm and hours to most people.
	slurmDuration = regexp.MustCompile(`^(?:(\d+)-)?(\d+):([0-5]\d):([0-5]\d)$`)
	durationPart  = regexp.MustCompile(`^(\d*\.?\d+) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:utes?)?)?|s(?:ec(?:onds?)?)?) ?`)
	unitSeconds   = map[byte]float64{'w': 7 * 86400, 'd': 86400, 'h': 3600, 'm': 60, 's': 1}
)

// parseDuration reads 1.5h, 1d 12h or 1-12:00:00.
func parseDuration(value string) (seconds schemas.Float) {
	value = slurmDuration.ReplaceAllString(value, "0${1}d${2}h${3}m${4}s")
	for value != "" {
		part := durationPart.FindStringSubmatch(value)
		if part == nil {
			return schemas.Float{}
		}
		count, _ := strconv.ParseFloat(part[1], 64) // The pattern has checked it.
		seconds = seconds.Add(schemas.FloatOf(count * unitSeconds[part[2][0]]))
		value = value[len(part[0]):]
	}
	return seconds
}

var byteSize = regexp.MustCompile(`^(\d*\.?\d+) ?(?:b|([kmgtp])(?:i?b|i)?)$`)

// parseInt takes 4G, 4GB and 4GiB alike for 4 GiB, as schedulers do.
func parseInt(field *Field, value string) schemas.Int {
	if number, err := strconv.ParseInt(value, 10, 64); err == nil {
		return schemas.IntOf(number)
	}
	parts := byteSize.FindStringSubmatch(value)
	if parts == nil || !field.isBytes() {
		return schemas.Int{}
	}
	count, _ := strconv.ParseFloat(parts[1], 64) // The pattern has checked it.
	bytes := math.Round(math.Ldexp(count, 10*strings.Index("bkmgtp", parts[2])))
	if bytes >= math.MaxInt64 {
		return schemas.Int{}
	}
	return schemas.IntOf(int64(bytes))
}
