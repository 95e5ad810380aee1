package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"time"
)

// The two lengths of history at which a cost is compared, to see whether it grows with the log.
const (
	shortHistory = 100_000
	longHistory  = 1_000_000
)

// fillHistory ingests small indicators, one event each, until the log has at least this many events. It returns the time that the ingests took.
func fillHistory(ctx context.Context, r installation, events int) (ingesting time.Duration, err error) {
	const atOnce = 10_000
	for {
		size, err := historySize(ctx, r)
		if err != nil {
			return 0, err
		}
		if size >= events {
			fmt.Fprintf(os.Stderr, "filled to %d events in %s\n", size, ingesting.Round(time.Second))
			return ingesting, nil
		}
		body := indicatorList("history", size, min(size+atOnce, events))
		took, err := timed(func() error { return r.admin.Call(ctx, http.MethodPost, "/ingest", body, http.StatusOK, nil) })
		ingesting += took
		if err != nil {
			return 0, err
		}
	}
}

// historySize reads the number of events from a checkpoint, so the read models have all of them when it returns.
func historySize(ctx context.Context, r installation) (size int, err error) {
	checkpoint, err := r.admin.Do(ctx, http.MethodGet, "/api/audit/checkpoint", nil)
	if err != nil {
		return 0, err
	}
	if err := checkpoint.Decode(http.StatusOK, nil); err != nil {
		return 0, err
	}
	var name string
	_, err = fmt.Sscan(string(checkpoint.Body), &name, &size)
	return size, err
}
