package eventlog_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
)

func TestMalformedAppendsLeaveTheLogEmpty(t *testing.T) {
	t.Parallel()
	s := openEmbedded(t)
	refused := func(what, stream string, expected int64, batch []events.Stored) {
		t.Helper()
		if _, err := s.Append(s.ctx, stream, expected, batch); !errors.Is(err, eventlog.ErrMalformed) {
			t.Errorf("%.40q: got %v, want malformed", what, err)
		}
	}
	flawed := func(what string, spoil func(*events.Stored)) {
		t.Helper()
		batch := batchOf(2)
		spoil(&batch[1])
		refused(what, newStream(), eventlog.NoStream, batch)
	}

	for _, name := range []string{"", "custody.", "user-1", "$all", `custody."`, "custody.é", "custody." + strings.Repeat("a", 600)} {
		refused(name, name, eventlog.NoStream, batchOf(1))
	}
	for _, kind := range []string{"", "Upper.v1", "$metadata", "with-dash"} {
		flawed(kind, func(e *events.Stored) { e.Type = kind })
	}
	for _, text := range []string{"", "{", "{}{}", "{}\n", "{\r}", `{"a":1,"a":2}`, `"\ud800"`, "\"\xff\""} {
		flawed(text, func(e *events.Stored) { e.Data = []byte(text) })
		flawed(text, func(e *events.Stored) { e.Metadata = []byte(text) })
	}
	flawed("no id", func(e *events.Stored) { e.ID = uuid.Nil })
	refused("no events", newStream(), eventlog.NoStream, nil)
	refused("no such revision", newStream(), -3, batchOf(1))

	if head := s.head(); !head.IsZero() {
		t.Errorf("the head is %v, want zero", head)
	}
}
