package stix

import (
	"strings"

	"github.com/custody/custody/internal/platform/input"
)

// Modified returns the modified time in a form whose byte order is the order of instants,
// or "" if there is none that can be read. Equal instants give equal text.
//
// The form is UTC with every significant decimal and no Z, as in 2026-01-31T09:30:00.25:
// a time.Time would drop the tenth decimal, and a Z would sort after the point.
func (o *Object) Modified() string {
	const seconds = len("2006-01-02T15:04:")
	stamp := strings.TrimSpace(o.Text("modified"))

	// RFC 3339 allows a leap second, which package time does not.
	leap := len(stamp) > seconds && strings.HasPrefix(stamp[seconds-1:], ":60")
	if leap {
		stamp = stamp[:seconds] + "59" + stamp[seconds+2:]
	}
	t, err := input.Time("modified", stamp)
	if err != nil || t.Year() < 0 || t.Year() > 9999 {
		return ""
	}
	whole := t.Format("2006-01-02T15:04:05")
	if leap {
		whole = whole[:seconds] + "60"
	}
	return whole + fraction(stamp)
}

// fraction returns the point and the significant decimals of a timestamp, if it has any.
func fraction(stamp string) string {
	point := strings.IndexAny(stamp, ".,")
	if point < 0 {
		return ""
	}
	digits := stamp[point+1:]
	digits = digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789"))]
	return strings.TrimRight("."+digits, "0.")
}
