package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// benchStreams keeps 1,000 streams open, each on a job of its own that no worker takes. It then cancels further jobs, one at a time.
// The time runs from sending the cancellation to hearing of it on the job's stream, so it includes the append and its fsync.
func benchStreams(ctx context.Context, binary string) (lines []line, err error) {
	const idle, measured = 1000, 500
	err = withInstallation(ctx, binary, []string{"--workers", "0"}, func(r installation) error {
		ctx, hangUp := context.WithCancel(ctx)
		defer hangUp()
		investigation, err := openInvestigation(ctx, r)
		if err != nil {
			return err
		}
		var times []time.Duration
		for n := range idle + measured {
			job, stream, err := watchNewJob(ctx, r, investigation)
			if err != nil {
				return err
			} else if n < idle {
				continue
			}
			took, err := timeCancellation(ctx, r, job, stream)
			times = append(times, took)
			if err != nil {
				return err
			}
			time.Sleep(30 * time.Millisecond) // spreads the trials over a round of heartbeats
		}
		work := fmt.Sprintf("A job's event to its SSE client beside 1,000 idle streams, p99 (median %s)", round(median(times)))
		lines = []line{timeRatio(work, p99(times), "the bound", specifiedLatency, 0.1)}
		return nil
	})
	return lines, err
}

// watchNewJob leaves the stream open until the job or the context ends.
func watchNewJob(ctx context.Context, r installation, investigation string) (id string, stream *bufio.Scanner, err error) {
	var job struct {
		ID string `json:"job_id"`
	}
	if err := r.admin.Call(ctx, http.MethodPost, investigations+"/"+investigation+"/gap-detection", nil,
		http.StatusAccepted, &job); err != nil {
		return "", nil, err
	}
	answer, err := r.admin.Open(ctx, http.MethodGet, "/api/jobs/"+job.ID+"/stream", nil) //nolint:bodyclose // the context closes it
	if err != nil {
		return "", nil, err
	} else if answer.StatusCode != http.StatusOK {
		return "", nil, fmt.Errorf("a stream answered %s", answer.Status)
	}
	return job.ID, bufio.NewScanner(answer.Body), nil
}

func timeCancellation(ctx context.Context, r installation, job string, stream *bufio.Scanner) (time.Duration, error) {
	cancelled, start := make(chan error, 1), time.Now()
	go func() {
		cancelled <- r.admin.Call(ctx, http.MethodPost, "/api/jobs/"+job+"/cancel", nil, http.StatusOK, nil)
	}()
	for stream.Scan() {
		if strings.Contains(stream.Text(), `"done"`) {
			took := time.Since(start)
			return took, <-cancelled
		}
	}
	return 0, fmt.Errorf("the stream of job %s ended without done", job)
}
