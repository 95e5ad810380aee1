package logs

import (
	"bytes"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

// The usual fields of a time, from the most trusted. The later ones are often a shipper's, and say when it read the record.
const (
	fieldTS = iota
	fieldEventTime
	fieldCreated
	fieldAtTimestamp
	fieldTimestamp
	fieldTime
	fieldDate
	fieldMessage
	timeFields
)

// Time returns the record's own time in UTC, if it has one in a usual field.
func (r *Record) Time() (time.Time, bool) {
	var found [timeFields][]byte
	for i, n := range r.within(root) {
		field := timeField(n.Name)
		if field == fieldTS && i == root+1 {
			if t, ok := parseTime(n.Text); ok {
				return t, true // as in all of Zeek's
			}
		} else if field < timeFields && found[field] == nil {
			found[field] = n.Text
		}
	}
	if r.recognise(); r.event.time != nil {
		found[fieldTS] = r.event.time
	}
	if date, clock := found[fieldDate], found[fieldTime]; len(date) > 0 && len(clock) > 2 && bytes.IndexByte(clock[:3], ':') > 0 {
		var both [64]byte
		found[fieldTime] = append(append(append(both[:0], date...), ' '), clock...)
	}
	for _, text := range found[:fieldMessage] {
		if t, ok := parseTime(text); ok {
			return t, true
		}
	}
	t, size := leadingTime(bytes.TrimPrefix(found[fieldMessage], []byte("[")))
	return t, size > 0 && plausible(t)
}

// TimeIn is [Record.Time] for a record that should have its time under a dotted name, if that is not empty.
func (r *Record) TimeIn(name string) (time.Time, bool) {
	if name != "" {
		if t, ok := parseTime(r.Get(name)); ok {
			return t, true
		}
	}
	return r.Time()
}

// timeField goes by the letters of a name, in any case. It returns timeFields for any other name.
func timeField(name []byte) int {
	if len(name) < 2 || len(name) > 16 {
		return timeFields
	}
	switch name[0] | 0x20 {
	case 't', 'e', 'u', 'd', 'm', '@' | 0x20, '_' | 0x20:
	default:
		return timeFields
	}
	var buffer [16]byte
	letters := buffer[:0]
	for _, c := range name {
		if c |= 0x20; c-'a' < 26 {
			letters = append(letters, c)
		}
	}
	switch string(letters) {
	case "ts":
		return fieldTS
	case "eventtime", "utctime":
		return fieldEventTime
	case "timecreated", "timegenerated":
		return fieldCreated
	case "timestamp":
		if name[0] == '@' {
			return fieldAtTimestamp
		}
		return fieldTimestamp
	case "time", "datetime":
		return fieldTime
	case "date":
		return fieldDate
	case "message":
		return fieldMessage
	}
	return timeFields
}

// parseTime reads the two usual forms by itself, since it is called for every record.
func parseTime(text []byte) (time.Time, bool) {
	if len(text) < len("1/2/06") || len(text) > 64 {
		return time.Time{}, false
	}
	if t, size := leadingTime(text); size == len(text) {
		return t, plausible(t)
	}
	if t, isNumber := unixTime(text); isNumber {
		return t, plausible(t)
	}
	t, err := input.Date(string(text), input.EitherOrder)
	return t, err == nil && plausible(t)
}

// plausible leaves out the zero times of Unix, Windows and Go, and any that nanoseconds cannot count.
func plausible(t time.Time) bool {
	const year2200 = 7258118400
	return t.Unix() > 0 && t.Unix() < year2200
}

// unixTime tells seconds, milliseconds, microseconds and nanoseconds apart by the number of digits.
func unixTime(text []byte) (t time.Time, isNumber bool) {
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	if len(whole) < 10 {
		return time.Time{}, false
	}
	seconds, ok := number(whole[:10])
	if len(whole) > 10 {
		fraction = whole[10:]
	}
	nanoseconds, size := decimals(fraction)
	return time.Unix(seconds, nanoseconds).UTC(), ok && size == len(fraction) && len(whole)%3 == 1
}

// leadingTime reads 2026-01-31T09:30:00 with any decimals and offset, and returns its size, or zero.
func leadingTime(text []byte) (t time.Time, size int) {
	const form = "0000-00-00T00:00:00"
	if len(text) < len(form) || text[4] != '-' || text[7] != '-' || text[10] != 'T' && text[10] != ' ' || text[13] != ':' || text[16] != ':' {
		return time.Time{}, 0
	}
	valid := true
	part := func(digits []byte, least, most int64) int {
		n, ok := number(digits)
		valid = valid && ok && n >= least && n <= most
		return int(n)
	}
	var nanoseconds int64
	if size = len(form); size < len(text) && (text[size] == '.' || text[size] == ',') {
		var digits int
		nanoseconds, digits = decimals(text[size+1:])
		size += 1 + digits
	}
	day := part(text[8:10], 1, 31)
	t = time.Date(part(text[:4], 0, 9999), time.Month(part(text[5:7], 1, 12)), day,
		part(text[11:13], 0, 23), part(text[14:16], 0, 59), part(text[17:19], 0, 59), int(nanoseconds), time.UTC)
	if !valid || day > 28 && t.Day() != day {
		return time.Time{}, 0
	}
	offset, offsetSize := zoneOffset(text[size:])
	return t.Add(-offset), size + offsetSize
}

// zoneOffset reads Z, +01:00 or +0100, which may follow a space.
func zoneOffset(text []byte) (offset time.Duration, size int) {
	if len(text) > 0 && text[0] == 'Z' {
		return 0, 1
	}
	zone := bytes.TrimPrefix(text, []byte(" "))
	if len(zone) < len("+0100") || zone[0] != '+' && zone[0] != '-' {
		return 0, 0
	}
	rest := bytes.TrimPrefix(zone[3:], []byte(":"))
	hours, hoursOK := number(zone[1:3])
	minutes, minutesOK := number(rest[:min(len(rest), 2)])
	if !hoursOK || !minutesOK || len(rest) < 2 {
		return 0, 0
	}
	if offset = time.Duration(hours*60+minutes) * time.Minute; zone[0] == '-' {
		offset = -offset
	}
	return offset, len(text) - len(rest) + 2
}

// decimals reads the digits after a decimal point.
func decimals(text []byte) (nanoseconds int64, size int) {
	for unit := int64(time.Second); size < len(text) && text[size]-'0' <= 9; size++ {
		unit /= 10
		nanoseconds += int64(text[size]-'0') * unit
	}
	return nanoseconds, size
}

// number reads up to 18 digits. Unlike strconv, it allocates nothing when it fails.
func number(digits []byte) (n int64, ok bool) {
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return n, len(digits) > 0 && len(digits) <= 18
}
