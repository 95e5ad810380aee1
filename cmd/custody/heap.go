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

const (
	// quietSpell is how long the log must stand still before memory is handed back.
	quietSpell = 20 * time.Second
	// burstEvents is how much work makes it worth the next reads' while to connect and plan again.
	burstEvents = 1000
)

// shrinkWhenQuiet hands back what a burst of work has left, which the runtime would keep for minutes.
// A process of Postgres keeps its part for as long as it is connected, and polling keeps it connected.
func (s *stores) shrinkWhenQuiet(ctx context.Context) error {
	var seen, shrunk, reconnected int64
	for ticks := time.Tick(quietSpell); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil
		}
		sequence := s.projector.Sequence()
		if sequence == seen && sequence != shrunk {
			if sequence-reconnected >= burstEvents {
				for _, pool := range s.pools {
					pool.Reset()
					_ = pool.Ping(ctx) // or others could find no recent statement, and take this process for frozen
				}
				reconnected = sequence
			}
			debug.FreeOSMemory()
			shrunk = sequence
		}
		seen = sequence
	}
}
