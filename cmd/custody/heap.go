package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// headroom is the garbage that may pile up between two collections. The server's live heap is usually a few megabytes,
// so at Go's default of 100% a bulk ingest would spend a good part of its time collecting; but
// 300% of a large heap is too much memory.
const headroom = 56 << 20

// tuneHeap leaves an operator's own GOGC alone.
func tuneHeap() {
	if os.Getenv("GOGC") == "" {
		retune()
	}
}

// retune runs again after each collection, which frees the object that it leaves for that.
func retune() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*headroom/max(live[0].Value.Uint64(), 1), 50), 300)))
	runtime.AddCleanup(new([32]byte), func(struct{}) { retune() }, struct{}{})
}

// quietSpell is how long the log must stand still before the heap is handed back.
const quietSpell = 20 * time.Second

// shrinkWhenQuiet hands back what a burst of work has left, which the runtime would keep for minutes.
func (s *stores) shrinkWhenQuiet(ctx context.Context) error {
	var seen, shrunk int64
	for ticks := time.Tick(quietSpell); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil
		}
		sequence := s.projector.Sequence()
		if sequence == seen && sequence != shrunk {
			debug.FreeOSMemory()
			shrunk = sequence
		}
		seen = sequence
	}
}
