package main

import (
	"context"
	"os"
	"runtime/debug"
	"time"
)

// gcPercent trades memory for speed. The server's live heap is a few megabytes, so at Go's
// default of 100 a bulk ingest would spend a good part of its time collecting.
const gcPercent = 300

// tuneHeap leaves an operator's own GOGC alone.
func tuneHeap() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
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
