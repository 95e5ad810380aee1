package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
)

// benchNotes has each writer add notes to an investigation of its own. Writers cannot get more than
// a batch or two ahead of the projector, so the rate includes projecting them.
func benchNotes(ctx context.Context, binary string) (lines []line, err error) {
	const note = "Checked the proxy logs for this host; nothing since Tuesday."
	err = withInstallation(ctx, binary, nil, func(r installation) error {
		token, err := newToken(ctx, r)
		if err != nil {
			return err
		}
		requests := make([][]byte, clients)
		for i := range requests {
			id, err := openInvestigation(ctx, r)
			if err != nil {
				return err
			}
			requests[i] = rawRequest(http.MethodPost, investigations+"/"+id+"/notes", "Authorization: Bearer "+token,
				`{"content":"`+note+`"}`)
		}
		script := filepath.Join(r.Data, "insert.sql")
		if err := os.WriteFile(script,
			[]byte("INSERT INTO plain (content) VALUES ('"+strings.ReplaceAll(note, ";", ",")+"')"), 0o600); err != nil {
			return err
		}
		conn, err := pgx.Connect(ctx, r.PostgresURL)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, `CREATE TABLE plain (id bigserial PRIMARY KEY, content text)`); err != nil {
			return err
		}
		l, err := rateRatio("Notes in 32 investigations, 32 writers", "pgbench insert", 0.18,
			func() (float64, error) {
				return measureRate(ctx, r, loadTime, http.StatusCreated, func(client, _ int) []byte { return requests[client] })
			},
			func() (float64, error) { return pgbenchRate(ctx, r, loadTime, "-f", script) })
		lines = []line{l}
		return err
	})
	return lines, err
}

// rateRatio compares the medians of two rates.
func rateRatio(work, baseline string, least float64, measure, base func() (float64, error)) (line, error) {
	var rates [2][]float64
	for range loadRounds {
		for i, run := range []func() (float64, error){measure, base} {
			rate, err := run()
			if err != nil {
				return line{}, err
			}
			rates[i] = append(rates[i], rate)
		}
	}
	measured, against := median(rates[0]), median(rates[1])
	return line{
		work: work, measured: fmt.Sprintf("%.0f/s", measured), baseline: fmt.Sprintf("%s: %.0f/s", baseline, against),
		value: measured / against, limit: least, atLeast: true, unit: "x",
	}, nil
}
