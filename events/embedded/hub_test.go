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
