package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/custody/custody/internal/testkit/harness"
)

// benchIdle measures a server with its private Postgres and its children: just started, and at rest after it has worked.
func benchIdle(ctx context.Context, binary string) (lines []line, err error) {
	dir, err := os.MkdirTemp("", "custody-bench")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	r := installation{Server: &harness.Server{Binary: binary, Data: dir}}
	if err := r.Start(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Stop()) }()
	measure := func(work string, rest time.Duration) error {
		time.Sleep(rest)
		memory, err := r.FamilyPSS()
		lines = append(lines, line{work: work, value: float64(memory) / mebibyte, limit: 200, unit: " MiB"})
		return err
	}
	if err := measure("Idle memory (PSS) with the private Postgres, 5 s after a first start", 5*time.Second); err != nil {
		return nil, err
	}
	if r.admin, err = r.Admin(ctx); err != nil {
		return nil, err
	}
	if _, err := fileIndicators(ctx, r, indicatorList("idle", 0, 50_000)); err != nil {
		return nil, err
	}
	if _, err := submitTexts(ctx, r, 10); err != nil {
		return nil, err
	}
	err = measure("The same, 90 s after 50,000 objects and 10 samples", 90*time.Second)
	return lines, err
}
