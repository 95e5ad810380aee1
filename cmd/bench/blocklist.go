package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
)

const blocklistRounds = 5

// benchBlocklist times the whole list, from the request to its last byte, in turn with a COPY of as many values.
func benchBlocklist(ctx context.Context, binary string) (lines []line, err error) {
	err = withInstallation(ctx, binary, nil, func(r installation) error {
		if err := (&lookupFeed{installation: r}).grow(ctx, longHistory); err != nil {
			return err
		}
		conn, err := pgx.Connect(ctx, r.PostgresURL)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		const fill = `CREATE TABLE plain AS SELECT 'host-' || n || '.lookup.example' FROM generate_series(1, %d) n`
		if _, err := conn.Exec(ctx, fmt.Sprintf(fill, longHistory)); err != nil {
			return err
		}
		var lists, copies []time.Duration
		var grown int64
		for range blocklistRounds {
			copied, err := timed(func() error {
				_, err := conn.PgConn().CopyTo(ctx, io.Discard, `COPY plain TO STDOUT`)
				return err
			})
			if err != nil {
				return err
			}
			listed, more, err := timeBlocklist(ctx, r)
			if err != nil {
				return err
			}
			lists, copies, grown = append(lists, listed), append(copies, copied), max(grown, more)
		}
		lines = []line{
			timeRatio(fmt.Sprintf("A blocklist of %d domains", longHistory), median(lists), "COPY out", median(copies), 5),
			{work: "The most that the server's memory grew meanwhile", value: float64(grown) / mebibyte, limit: 64, unit: " MiB"},
		}
		return nil
	})
	return lines, err
}

// timeBlocklist fetches the list, and samples the server's memory until it has come.
func timeBlocklist(ctx context.Context, r installation) (took time.Duration, grown int64, err error) {
	grown, err = growthDuring(r, func() error {
		start := time.Now()
		answer, err := r.admin.Do(ctx, http.MethodGet, "/api/blocklist?kind=domain", nil)
		took = time.Since(start)
		if entries := bytes.Count(answer.Body, []byte("\n")); err == nil && entries != longHistory {
			err = fmt.Errorf("the list has %d entries: %s", entries, answer)
		}
		return err
	})
	return took, grown, err
}
