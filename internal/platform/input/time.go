package input

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/fault"
)

// timeForm has the groups date, hours and minutes, seconds, and the offset's sign, hours and minutes.
// The sign may be a space, which is what a query string makes of an unescaped plus.
var timeForm = regexp.MustCompile(
	`^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)? ?(?:Z|UTC|([-+ ])(\d\d)(?::?(\d\d))?)?)?$`)

// Time reads a date, or a date and time with Z, an offset or no zone, and returns it in UTC.
// No zone means UTC. Decimals past the ninth are dropped.
func Time(field, s string) (time.Time, error) {
	t, err := readTime(field, s)
	// An offset can carry a time out of the years that can be written again.
	if err == nil && (t.Year() < 0 || t.Year() > 9999) {
		return time.Time{}, fault.Invalid("%s must fall within the years 0 to 9999 in UTC", field)
	}
	return t, err
}

func readTime(field, s string) (time.Time, error) {
	// Nearly every time is in the standard form, which is far quicker to read.
	if t, err := time.Parse(time.RFC3339Nano, s); err == nil {
		return t.UTC(), nil
	}
	if m := timeForm.FindStringSubmatch(strings.ToUpper(trim(s))); m != nil {
		sign := "+"
		if m[4] == "-" {
			sign = "-"
		}
		clock := cmp.Or(m[2], "00:00") + cmp.Or(m[3], ":00")
		offset := sign + cmp.Or(m[5], "00") + ":" + cmp.Or(m[6], "00")
		if t, err := time.Parse(time.RFC3339Nano, m[1]+"T"+clock+offset); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fault.Invalid("%s must be a date or a time such as 2026-01-31T09:30:00Z", field)
}

// Moment reads a point in the history: a sequence, or else a time.
func Moment(field, s string) (sequence int64, at *time.Time, err error) {
	if sequence, err := strconv.ParseInt(trim(s), 10, 64); err == nil && sequence >= 0 {
		return sequence, nil, nil
	}
	t, err := Time(field, s)
	if err != nil {
		return 0, nil, fault.Invalid("%s must be a sequence such as 120, or a time such as 2026-03-04T12:00:00Z", field)
	}
	return 0, &t, nil
}

// IsDate reports whether [Time] would read a date alone, and so give the start of a day.
func IsDate(s string) bool {
	_, err := time.Parse(time.DateOnly, trim(s))
	return err == nil
}
