package taxii

import (
	"testing"
	"time"

	"github.com/custody/custody/queries"
)

func TestTheLastDateIsRoundedUpOnlyWhereThatPassesOverNothing(t *testing.T) {
	const minute = "2026-01-31T09:30:"
	at := func(seconds string) time.Time {
		parsed, err := time.Parse(time.RFC3339Nano, minute+seconds+"Z")
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	for name, c := range map[string]struct {
		after, through string
		more           bool
		want           string
	}{
		"a poller of milliseconds is stuck": {"00.123", "05", false, "00.124"},
		"a poller of seconds is stuck":      {"00", "05", false, "01"},
		"it is not stuck yet":               {"00.122", "05", false, "00.123400"},
		"it keeps every decimal":            {"00.123000", "05", false, "00.123400"},
		"the millisecond may still fill":    {"00.123", "00.123999", false, "00.123400"},
		"another page follows":              {"00.123", "05", true, "00.123400"},
	} {
		page := queries.Polled{Items: []queries.Added{{At: at("00.123400")}}, More: c.more, Through: at(c.through)}
		if got := dateAddedLast(page, minute+c.after+"Z"); !got.Equal(at(c.want)) {
			t.Errorf("%s: got %s, want %s", name, timestamp(got), c.want)
		}
	}
}
