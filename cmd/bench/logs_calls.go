package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/custody/custody/internal/testkit/harness"
)

type logCounts struct {
	Status, Error    string
	Repeat           bool
	Records          int
	IndicatorMatches int   `json:"indicator_matches"`
	RuleMatches      int   `json:"rule_matches"`
	FailedRules      []any `json:"failed_rules"`
}

func (c logCounts) check(file logFile) error {
	if c.Records != file.records || c.IndicatorMatches != file.planted {
		return fmt.Errorf("%d records with %d live values gave %d and %d", file.records, file.planted, c.Records, c.IndicatorMatches)
	}
	return nil
}

// post sends records behind one of its own, which keeps the batch from being a repeat and is left out of the counts.
func (b *logBench) post(ctx context.Context, records io.Reader) (counts logCounts, err error) {
	b.sent++
	body := io.MultiReader(strings.NewReader(fmt.Sprintf(`{"batch":%d}`+"\n", b.sent)), records)
	if err := b.admin.Call(ctx, http.MethodPost, "/logs", body, http.StatusOK, &counts); err != nil {
		return counts, err
	}
	if counts.Status != "completed" || counts.Repeat || len(counts.FailedRules) > 0 {
		return counts, fmt.Errorf("a batch gave %+v", counts)
	}
	counts.Records--
	return counts, nil
}

// send makes a batch of each file, and checks that every planted value was found, and nothing else.
func (b *logBench) send(ctx context.Context, files ...logFile) error {
	for _, file := range files {
		records, err := os.Open(file.path)
		if err != nil {
			return err
		}
		counts, err := b.post(ctx, records)
		records.Close()
		if err == nil {
			err = counts.check(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitErasure returns once the newest batch is erased.
func (b *logBench) awaitErasure(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("a batch that is not kept was not erased"))
	defer cancel()
	for ; ; time.Sleep(500 * time.Millisecond) {
		var page struct{ Items []struct{ Erased bool } }
		if err := b.admin.Call(ctx, http.MethodGet, "/logs?page_size=1", nil, http.StatusOK, &page); err != nil || page.Items[0].Erased {
			return err
		}
	}
}

// runJob starts a job, and reads its result once it has succeeded.
func (b *logBench) runJob(ctx context.Context, path string, body, result any) error {
	var started struct {
		ID string `json:"job_id"`
	}
	if err := b.admin.Call(ctx, http.MethodPost, path, body, http.StatusAccepted, &started); err != nil {
		return err
	}
	for ; ; time.Sleep(5 * time.Millisecond) {
		var job struct {
			Status, Error string
			Result        json.RawMessage
		}
		switch err := b.admin.Call(ctx, http.MethodGet, "/api/jobs/"+started.ID, nil, http.StatusOK, &job); {
		case err != nil:
			return err
		case job.Status == "success":
			return json.Unmarshal(job.Result, result)
		case job.Status != "pending" && job.Status != "running":
			return fmt.Errorf("the job of %s is %s: %s", path, job.Status, job.Error)
		}
	}
}

// processorTime is what the server, its children and Postgres use for some work, and for all that follows from it.
func (b *logBench) processorTime(work func() error) (time.Duration, error) {
	before, err := b.usedOnceQuiet()
	if err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	after, err := b.usedOnceQuiet()
	return after - before, err
}

func (b *logBench) usedOnceQuiet() (time.Duration, error) {
	const spell, idle = time.Second, 30 * time.Millisecond
	used := func() time.Duration { return harness.Family(b.PID()).CPU() + b.postgres.CPU() }
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); {
		before := used()
		time.Sleep(spell)
		if after := used(); after-before <= idle {
			return after, nil
		}
	}
	return 0, errors.New("the server and Postgres did not come to rest")
}
