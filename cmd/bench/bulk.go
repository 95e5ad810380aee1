package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// specifiedLatency is the specification's bound on the way from a job's event to its client.
const specifiedLatency = 250 * time.Millisecond

// benchBulk files 20,000 and 200,000 indicators, each into a new installation, and then reads beside a further 200,000.
func benchBulk(ctx context.Context, binary string) ([]line, error) {
	const few, many = 20_000, 200_000
	var (
		small, reads []time.Duration
		large        time.Duration
		peak         int64
	)
	for range 3 {
		err := withInstallation(ctx, binary, nil, func(r installation) error {
			took, err := fileIndicators(ctx, r, indicatorList("bulk", 0, few))
			small = append(small, took)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	err := withInstallation(ctx, binary, nil, func(r installation) (err error) {
		if large, err = fileIndicators(ctx, r, indicatorList("bulk", 0, many)); err != nil {
			return err
		}
		if peak, err = r.PeakRSS(); err != nil {
			return err
		}
		beside := indicatorList("beside", 0, many)
		reads, err = readDuring(ctx, r, func() error {
			_, err := fileIndicators(ctx, r, beside)
			return err
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return []line{
		timeRatio("Ingest of 200,000 filed indicators", large, "20,000", median(small), 12),
		{work: "The server's peak memory meanwhile", value: float64(peak) / mebibyte, limit: 300, unit: " MiB"},
		timeRatio(fmt.Sprintf("A point read during a bulk ingest, p99 of %d (the slowest: %s)", len(reads), round(slices.Max(reads))),
			p99(reads), "the bound", specifiedLatency, 1),
	}, nil
}

func fileIndicators(ctx context.Context, r installation, body []byte) (time.Duration, error) {
	id, err := openInvestigation(ctx, r)
	if err != nil {
		return 0, err
	}
	var receipt struct{ Received, Filed int }
	took, err := timed(func() error {
		return r.admin.Call(ctx, http.MethodPost, "/ingest?investigation_id="+id, body, http.StatusOK, &receipt)
	})
	if err == nil && receipt.Filed != receipt.Received {
		err = fmt.Errorf("%d of %d objects were filed", receipt.Filed, receipt.Received)
	}
	return took, err
}

// readDuring times point reads for as long as some work takes.
func readDuring(ctx context.Context, r installation, work func() error) (reads []time.Duration, err error) {
	ids, err := submitTexts(ctx, r, 1)
	if err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return reads, err
		case <-time.After(10 * time.Millisecond):
		}
		took, err := timeGet(ctx, r, "/analyses/"+ids[0])
		reads = append(reads, took)
		if err != nil {
			return nil, err
		}
	}
}
