package poll

import (
	"net/http"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

const (
	taxiiLayout      = "2006-01-02T15:04:05.000000Z"
	javaScriptLayout = "Mon Jan 02 2006 15:04:05 GMT-0700"
)

// date is a date added. Its text is the server's own, wherever that is a TAXII timestamp.
type date struct {
	time.Time
	text string
}

// parseDate returns the zero date for what it cannot read, such as "undefined".
func parseDate(text string) date {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil && strings.HasSuffix(text, "Z") {
		return date{t, text}
	}
	t, err := input.Time("date", text)
	if err != nil {
		withoutZoneName, _, _ := strings.Cut(text, " (")
		t, err = time.Parse(javaScriptLayout, withoutZoneName)
	}
	if err != nil {
		t, err = http.ParseTime(text)
	}
	if err != nil {
		return date{}
	}
	return date{t, t.UTC().Format(taxiiLayout)}
}

// plus returns a value for added_after, which is empty for the zero date.
func (d date) plus(offset time.Duration) string {
	if d.IsZero() || offset == 0 {
		return d.text
	}
	return d.Add(offset).UTC().Format(taxiiLayout)
}

// resumeAt returns where the next poll starts, after one that read all up to this date.
// A server that dates by the second can add more under that date until the second is over.
func (d date) resumeAt(servedAt time.Time) string {
	if d.Nanosecond() == 0 && servedAt.Sub(d.Time).Abs() <= time.Second {
		return d.plus(-time.Microsecond)
	}
	return d.text
}
