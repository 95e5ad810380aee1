package main

import (
	"os"
	"runtime/debug"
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
