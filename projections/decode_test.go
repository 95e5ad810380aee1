package projections

import (
	"slices"
	"testing"
	"time"

	"github.com/custody/custody/events"
)

func TestABusyBatchStopsWaitingOnceItIsNeeded(t *testing.T) {
	note := []entry{{decoded: events.Recorded{Event: events.NoteAdded{}}}}
	request := []entry{{decoded: events.Recorded{Event: events.IngestRequested{}}}}
	for name, c := range map[string]struct {
		coming              [][]entry
		awaited, due, ended bool
		want                int
	}{
		"a reader waits":        {coming: [][]entry{note, note}, awaited: true, want: 3},
		"a job is asked for":    {coming: [][]entry{note, request, note}, want: 3},
		"it is full":            {coming: slices.Repeat([][]entry{note}, 2*liveBatch), want: liveBatch},
		"the time is up":        {due: true, want: 1},
		"the subscription ends": {coming: [][]entry{note}, ended: true, want: 2},
	} {
		ready, awaited, due := make(chan []entry, len(c.coming)), make(chan struct{}, 1), make(chan time.Time, 1)
		for _, next := range c.coming {
			ready <- next
		}
		switch {
		case c.awaited:
			awaited <- struct{}{}
		case c.due:
			due <- time.Time{}
		case c.ended:
			close(ready)
		}
		if got := len(takeComing(note, ready, awaited, due)); got != c.want {
			t.Errorf("when %s, the batch has %d events, want %d", name, got, c.want)
		}
	}
}
