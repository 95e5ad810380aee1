// Package notify wakes any number of goroutines when something may have changed.
package notify

import "sync"

// Beacon is a condition variable that works in a select. Its zero value is ready.
//
// Take the channel first, then test the condition, then wait: no signal is lost in between.
type Beacon struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next returns a channel that the next Signal closes.
func (b *Beacon) Next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

// Signal wakes everyone who waits.
func (b *Beacon) Signal() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}
