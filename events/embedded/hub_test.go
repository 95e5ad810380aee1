package embedded

import "testing"

func TestHubWakesOnlyStreamsThatGrew(t *testing.T) {
	h := newHub(0)
	grown, _ := h.watch("grown")
	idle, _ := h.watch("idle")
	all, _ := h.watch(allStreams)
	left, leave := h.watch("grown")
	leave()

	h.announce(0, []event{{stream: "other", position: 10}, {stream: "grown", position: 20}})

	if got, want := [...]int{len(grown), len(all), len(idle), len(left)}, [...]int{1, 1, 0, 0}; got != want {
		t.Errorf("tokens for grown, all, idle and left: %v, want %v", got, want)
	}
}

func TestHubLeavesAGapForTheWatcher(t *testing.T) {
	h := newHub(10)
	h.announce(20, []event{{stream: "ours", position: 30}})
	if got := h.announced(); got != 10 {
		t.Errorf("announced up to %d, but 20 has not been seen", got)
	}
	h.announce(10, []event{{stream: "theirs", position: 20}, {stream: "ours", position: 30}})
	if got := h.announced(); got != 30 {
		t.Errorf("announced up to %d, want 30", got)
	}
}

func TestHubServesRecentEventsOnlyWhenNoneCanBeMissing(t *testing.T) {
	h := newHub(10)
	expect := func(when string, past int64, wantEvents int, wantOK bool) {
		t.Helper()
		if events, ok := h.recent(past); ok != wantOK || len(events) != wantEvents {
			t.Errorf("%s, after %d: %d events and %t, want %d and %t", when, past, len(events), ok, wantEvents, wantOK)
		}
	}
	expect("at the start", 0, 0, false)

	h.publish(10, []event{{position: 20}, {position: 30}})
	expect("before the run", 5, 0, false)
	expect("within the run", 10, 2, true)
	expect("within the run", 20, 1, true)
	expect("caught up", 30, 0, true)

	h.announce(30, []event{{position: 40}})
	expect("behind another process", 30, 0, false)

	h.publish(40, []event{{position: 50}})
	expect("across its event", 30, 0, false)

	h.publish(50, []event{{position: 50 + tailBytes}})
	expect("once trimmed", 40, 0, false)
	expect("once trimmed", 50, 1, true)
}
