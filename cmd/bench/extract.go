package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// The extract's investigation gets this many ingests, evenly spread over the history. Each is its request and its decisions.
const (
	extractIngests   = 50
	objectsPerIngest = 19
	extractEvents    = 1 + extractIngests*(1+objectsPerIngest)
)

// benchExtract compares an extract of the same size at two lengths of history.
func benchExtract(ctx context.Context, binary string) (lines []line, err error) {
	scale, err := benchScale()
	if err != nil {
		return nil, err
	}
	lengths := [2]int{int(shortHistory * scale), int(longHistory * scale)}
	err = withInstallation(ctx, binary, nil, func(short installation) error {
		return withInstallation(ctx, binary, nil, func(long installation) error {
			took, err := timeExtracts(ctx, [2]installation{short, long}, lengths)
			work := fmt.Sprintf("An extract of %d events, at %d events", extractEvents, lengths[1])
			lines = []line{timeRatio(work, took[1], strconv.Itoa(lengths[0]), took[0], 1.5)}
			return err
		})
	})
	return lines, err
}

// timeExtracts asks the installations by turns, so that both meet the same noise.
func timeExtracts(ctx context.Context, both [2]installation, lengths [2]int) (medians [2]time.Duration, err error) {
	var subjects [2]string
	for n, r := range both {
		if subjects[n], err = spreadInvestigation(ctx, r, lengths[n]); err != nil {
			return medians, err
		}
	}
	var times [2][]time.Duration
	for range 21 {
		for n, r := range both {
			took, err := timed(func() error { return takeExtract(ctx, r, subjects[n]) })
			if err != nil {
				return medians, err
			}
			times[n] = append(times[n], took)
		}
	}
	return [2]time.Duration{median(times[0]), median(times[1])}, nil
}

// spreadInvestigation fills a history, and returns the id of an investigation whose events lie all through it.
func spreadInvestigation(ctx context.Context, r installation, events int) (string, error) {
	id, err := openInvestigation(ctx, r)
	if err != nil {
		return "", err
	}
	for n := range extractIngests {
		body := indicatorList("extract", n*objectsPerIngest, (n+1)*objectsPerIngest)
		if err := r.admin.Call(ctx, http.MethodPost, "/ingest?investigation_id="+id, body, http.StatusOK, nil); err != nil {
			return "", err
		}
		if _, err := fillHistory(ctx, r, events*(n+1)/extractIngests); err != nil {
			return "", err
		}
	}
	return id, nil
}

func takeExtract(ctx context.Context, r installation, subject string) error {
	answer, err := r.admin.Do(ctx, http.MethodGet, "/api/audit/export?subject="+subject, nil)
	if err != nil {
		return err
	}
	if err := answer.Decode(http.StatusOK, nil); err != nil {
		return err
	}
	if held := answer.Header.Get("X-Event-Count"); held != strconv.Itoa(extractEvents) {
		return fmt.Errorf("the extract holds %s events, not %d", held, extractEvents)
	}
	return nil
}
