package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/custody/custody/internal/testkit/harness"
)

// readTime is one round of one kind of read.
const readTime = 3 * time.Second

// readLoad is one kind of read, with a request for each of the rows that it asks for.
type readLoad struct {
	work     string
	least    float64
	requests [][]byte

	rates []float64
	// costs are the CPU of the server and its Postgres for one read.
	costs []time.Duration
}

func newReadLoad(work string, least float64, header, path string, rows []string) *readLoad {
	l := &readLoad{work: work, least: least}
	for _, row := range rows {
		l.requests = append(l.requests, rawRequest(http.MethodGet, path+row, header, ""))
	}
	return l
}

// run adds a round, in which every request is for a row chosen at random.
func (l *readLoad) run(ctx context.Context, r installation, postgres harness.Family) error {
	cpu := func() time.Duration { return postgres.CPU() + harness.Family(r.PID()).CPU() }
	start, before := time.Now(), cpu()
	rate, err := measureRate(ctx, r, readTime, http.StatusOK, func(int, int) []byte { return l.requests[rand.N(len(l.requests))] })
	l.rates = append(l.rates, rate)
	l.costs = append(l.costs, time.Duration(float64(cpu()-before)/(rate*time.Since(start).Seconds())))
	return err
}

func (l *readLoad) line(baseline float64) line {
	rate := median(l.rates)
	return line{
		work:     l.work + ", 32 connections",
		measured: fmt.Sprintf("%.0f/s, %d µs of CPU each", rate, median(l.costs).Microseconds()),
		baseline: fmt.Sprintf("pgbench -S: %.0f/s", baseline),
		value:    rate / baseline, limit: l.least, atLeast: true, unit: "x",
	}
}

// benchReads compares the reads of one thing with pgbench's.
func benchReads(ctx context.Context, binary string) (lines []line, err error) {
	err = withInstallation(ctx, binary, nil, func(r installation) (err error) {
		lines, err = measureReads(ctx, r)
		return err
	})
	return lines, err
}

func measureReads(ctx context.Context, r installation) (lines []line, err error) {
	postgres, err := postgresOf(ctx, r)
	if err != nil {
		return nil, err
	}
	key, err := r.Secret(harness.IntakeKey)
	if err != nil {
		return nil, err
	}
	token, err := newToken(ctx, r)
	if err != nil {
		return nil, err
	}
	if _, err := pgbench(ctx, r, "-i", "-q"); err != nil {
		return nil, err
	}
	rows, err := fillForReads(ctx, r)
	if err != nil {
		return nil, err
	}
	byKey, byToken := "X-API-Key: "+key, "Authorization: Bearer "+token

	// This has one round, at once: within a minute Postgres has gathered statistics.
	fresh := newReadLoad("A value search just after an ingest of 40,000 objects", 0.06, byToken, "/api/objects?value=", rows.values)
	if err := fresh.run(ctx, r, postgres); err != nil {
		return nil, err
	}
	alerts, err := raiseAlerts(ctx, r, rows.values[:readAlerts])
	if err != nil {
		return nil, err
	}
	loads := []*readLoad{
		newReadLoad("One object", 0.06, byToken, "/api/objects/", rows.objects),
		newReadLoad("A value search", 0.06, byToken, "/api/objects?value=", rows.values),
		newReadLoad("One alert", 0.06, byToken, "/api/alerts/", alerts),
		newReadLoad("An investigation", 0.04, byToken, investigations+"/", rows.investigations),
		newReadLoad("GET /analyses/{id} by key", 0.15, byKey, "/analyses/", rows.analyses),
		newReadLoad("GET /analyses/{id} by token", 0.15, byToken, "/analyses/", rows.analyses),
	}
	var baselines []float64
	for range loadRounds {
		baseline, err := pgbenchRate(ctx, r, readTime, "-S")
		if err != nil {
			return nil, err
		}
		baselines = append(baselines, baseline)
		for _, l := range loads {
			if err := l.run(ctx, r, postgres); err != nil {
				return nil, err
			}
		}
	}
	for _, l := range append(loads, fresh) {
		lines = append(lines, l.line(median(baselines)))
	}
	return lines, nil
}
