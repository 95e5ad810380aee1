package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// benchRetraction files 200,000 indicators, retracts their ingest beside a reader, and undoes that.
func benchRetraction(ctx context.Context, binary string) (lines []line, err error) {
	const many = 200_000
	err = withInstallation(ctx, binary, nil, func(r installation) (err error) {
		lines, err = measureRetraction(ctx, r, many)
		return err
	})
	return lines, err
}

func measureRetraction(ctx context.Context, r installation, count int) ([]line, error) {
	investigation, err := openInvestigation(ctx, r)
	if err != nil {
		return nil, err
	}
	var answer struct {
		ID         string `json:"id"`
		IngestID   string `json:"ingest_id"`
		ValuesLost int    `json:"values_lost"`
	}
	call := func(method, path string, body any, status int, into any) (time.Duration, error) {
		return timed(func() error { return r.admin.Call(ctx, method, path, body, status, into) })
	}
	ingesting, err := call(http.MethodPost, "/ingest?investigation_id="+investigation, indicatorList("bulk", 0, count), http.StatusOK, &answer)
	if err != nil {
		return nil, err
	}
	request := map[string]string{"ingest_id": answer.IngestID, "reason": "Benchmark"}
	previewing, err := call(http.MethodPost, "/api/retractions?preview=true", request, http.StatusOK, nil)
	if err != nil {
		return nil, err
	}
	var retracting time.Duration
	reads, err := readDuring(ctx, r, func() (err error) {
		retracting, err = call(http.MethodPost, "/api/retractions", request, http.StatusCreated, &answer)
		return err
	})
	if err != nil {
		return nil, err
	} else if answer.ValuesLost != count {
		return nil, fmt.Errorf("the retraction lost %d of %d values", answer.ValuesLost, count)
	}
	undoing, err := call(http.MethodDelete, "/api/retractions/"+answer.ID, nil, http.StatusNoContent, nil)
	return []line{
		timeRatio(fmt.Sprintf("Retracting %d filed indicators", count), retracting, "their ingest", ingesting, 0.5),
		timeRatio(fmt.Sprintf("A point read meanwhile, p99 of %d (the slowest: %s)", len(reads), round(slices.Max(reads))),
			p99(reads), "the bound", specifiedLatency, 1),
		timeRatio("Its preview", previewing, "their ingest", ingesting, noTarget),
		timeRatio("Undoing it", undoing, "their ingest", ingesting, noTarget),
	}, err
}
