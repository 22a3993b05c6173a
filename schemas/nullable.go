package schemas

import (
	"encoding/binary"
	"math"
	"strconv"
	"time"
)

// Every nullable number is one word whose zero is NULL and whose unsigned order
// is the order of the values. A row is then cleared by zeroing it, and "a value
// beats NULL, then the larger wins" is one comparison.
const signBit = 1 << 63

// Int is an INT64 column. The zero Int is NULL.
type Int struct{ bits uint64 }

// IntOf returns v as a known value. math.MinInt64 reads back as NULL.
func IntOf(v int64) Int { return Int{uint64(v) ^ signBit} }

// Valid reports whether the value is known.
func (n Int) Valid() bool { return n.bits != 0 }

// Value returns the number, or 0 for NULL.
func (n Int) Value() int64 {
	if n.bits == 0 {
		return 0
	}
	return int64(n.bits ^ signBit)
}

// Max returns the larger value, or the only known one.
func (n Int) Max(other Int) Int { return Int{max(n.bits, other.bits)} }

// Add returns the sum of the known values, and NULL if neither is known.
func (n Int) Add(other Int) Int {
	if !other.Valid() {
		return n
	}
	return IntOf(n.Value() + other.Value())
}

// String returns the number in decimal, or "NULL".
func (n Int) String() string {
	if !n.Valid() {
		return nullText
	}
	return strconv.FormatInt(n.Value(), 10)
}

// Float is a DOUBLE column. The zero Float is NULL.
type Float struct{ bits uint64 }

// FloatOf returns v as a known value, or NULL if v is not finite.
func FloatOf(v float64) Float {
	switch {
	case v >= 0 && v <= math.MaxFloat64:
		return Float{math.Float64bits(v) | signBit}
	case v < 0 && v >= -math.MaxFloat64:
		return Float{^math.Float64bits(v)}
	default:
		return Float{}
	}
}

// Valid reports whether the value is known.
func (f Float) Valid() bool { return f.bits != 0 }

// Value returns the number, or 0 for NULL.
func (f Float) Value() float64 {
	switch {
	case f.bits == 0:
		return 0
	case f.bits&signBit == 0:
		return math.Float64frombits(^f.bits)
	default:
		return math.Float64frombits(f.bits ^ signBit)
	}
}

// Max returns the larger value, or the only known one.
func (f Float) Max(other Float) Float { return Float{max(f.bits, other.bits)} }

// Add returns the sum of the known values, and NULL if neither is known.
func (f Float) Add(other Float) Float {
	if !other.Valid() {
		return f
	}
	return FloatOf(f.Value() + other.Value())
}

// String returns the number in decimal, or "NULL".
func (f Float) String() string {
	if !f.Valid() {
		return nullText
	}
	return strconv.FormatFloat(f.Value(), 'f', -1, 64)
}

// Time is a UTC timestamp in microseconds. The zero Time is NULL.
type Time struct{ bits uint64 }

const microsPerSecond = 1_000_000

// TimeOf returns t as a known value.
func TimeOf(t time.Time) Time { return UnixMicro(t.UnixMicro()) }

// Unix returns the time that lies the given seconds after 1970.
func Unix(seconds int64) Time { return UnixMicro(seconds * microsPerSecond) }

// UnixMicro returns the time that lies the given microseconds after 1970.
func UnixMicro(micros int64) Time { return Time(IntOf(micros)) }

// MarshalBinary lets a time be part of the description of a task.
func (t Time) MarshalBinary() ([]byte, error) { return binary.BigEndian.AppendUint64(nil, t.bits), nil }

// UnmarshalBinary undoes [Time.MarshalBinary].
func (t *Time) UnmarshalBinary(encoded []byte) error {
	_, err := binary.Decode(encoded, binary.BigEndian, &t.bits)
	return err
}

// Valid reports whether the time is known.
func (t Time) Valid() bool { return t.bits != 0 }

// UnixMicro returns the microseconds since 1970, or 0 for NULL.
func (t Time) UnixMicro() int64 { return Int(t).Value() }

// Unix returns the whole seconds since 1970, or 0 for NULL.
func (t Time) Unix() int64 { return t.UnixMicro() / microsPerSecond }

// Value returns the time in UTC, or the zero time.Time for NULL.
func (t Time) Value() time.Time {
	if !t.Valid() {
		return time.Time{}
	}
	return time.UnixMicro(t.UnixMicro()).UTC()
}

// Before reports whether t is earlier than other. NULL is before every time.
func (t Time) Before(other Time) bool { return t.bits < other.bits }

// Compare orders times as cmp.Compare does, with NULL first.
func (t Time) Compare(other Time) int {
	switch {
	case t.bits < other.bits:
		return -1
	case t.bits > other.bits:
		return 1
	default:
		return 0
	}
}

// Max returns the later time, or the only known one.
func (t Time) Max(other Time) Time { return Time{max(t.bits, other.bits)} }

// Min returns the earlier time, or the only known one.
func (t Time) Min(other Time) Time {
	if !t.Valid() || other.Valid() && other.Before(t) {
		return other
	}
	return t
}

// SecondsSince returns t minus earlier, or NULL if either is unknown.
func (t Time) SecondsSince(earlier Time) Float {
	if !t.Valid() || !earlier.Valid() {
		return Float{}
	}
	return FloatOf(float64(t.UnixMicro()-earlier.UnixMicro()) / microsPerSecond)
}

// AddSeconds returns the time that many seconds later. NULL stays NULL.
func (t Time) AddSeconds(seconds float64) Time {
	if !t.Valid() {
		return t
	}
	return UnixMicro(t.UnixMicro() + int64(math.Round(seconds*microsPerSecond)))
}

// String returns the time in RFC 3339 form, or "NULL".
func (t Time) String() string {
	if !t.Valid() {
		return nullText
	}
	return t.Value().Format(time.RFC3339Nano)
}

// Bool is a BOOLEAN column. The zero Bool is NULL.
type Bool struct{ bits uint64 }

// BoolOf returns v as a known value.
func BoolOf(v bool) Bool {
	if v {
		return Bool(IntOf(1))
	}
	return Bool(IntOf(0))
}

// Valid reports whether the value is known.
func (b Bool) Valid() bool { return b.bits != 0 }

// Value reports whether the value is known to be true.
func (b Bool) Value() bool { return b == BoolOf(true) }

// String returns "true", "false" or "NULL".
func (b Bool) String() string {
	if !b.Valid() {
		return nullText
	}
	return strconv.FormatBool(b.Value())
}

const nullText = "NULL"
