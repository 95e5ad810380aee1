package embedded

import "sync"

// allStreams stands for the whole log where a stream's name is expected. No stream has an empty name.
const allStreams = ""

// hub wakes the subscriptions of the streams that have grown, and no others.
type hub struct {
	mu          sync.Mutex
	subscribers map[string]map[chan struct{}]struct{}
	head        int64 // every event up to this position has been announced
	tail        tail
}

func newHub(head int64) *hub {
	return &hub{subscribers: make(map[string]map[chan struct{}]struct{}), head: head}
}

// watch returns a channel that holds a token whenever the stream may have grown since one was last taken.
func (h *hub) watch(stream string) (grown <-chan struct{}, stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	signal := make(chan struct{}, 1)
	if h.subscribers[stream] == nil {
		h.subscribers[stream] = make(map[chan struct{}]struct{})
	}
	h.subscribers[stream][signal] = struct{}{}
	return signal, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.subscribers[stream], signal)
		if len(h.subscribers[stream]) == 0 {
			delete(h.subscribers, stream)
		}
	}
}

// publish announces events that this process has committed, and keeps them for [hub.recent].
func (h *hub) publish(after int64, events []event) {
	h.mu.Lock()
	h.tail.add(after, events)
	h.mu.Unlock()
	h.announce(after, events)
}

// recent returns a page of the whole log after past, or false if that takes a query.
// An empty page means that whatever comes next is still to be announced.
func (h *hub) recent(past int64) ([]event, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	events, ok := h.tail.since(past)
	return events, ok && (len(events) > 0 || past >= h.head)
}

// announce takes the committed events that directly follow the position after.
// Of each it needs only the stream and the position.
func (h *hub) announce(after int64, events []event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// A gap holds events of another process. The head stays before it until the watcher has seen them.
	if after <= h.head {
		h.head = max(h.head, events[len(events)-1].position)
	}
	h.wake(allStreams)
	for i := range events {
		if i == 0 || events[i].stream != events[i-1].stream {
			h.wake(events[i].stream)
		}
	}
}

func (h *hub) wake(stream string) {
	for signal := range h.subscribers[stream] {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
}

func (h *hub) announced() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.head
}
