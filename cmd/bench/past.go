package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/custody/custody/internal/testkit/harness"
)

// benchPast compares reads of past moments with the same reads of the present, and what keeping the past costs with the first release.
func benchPast(ctx context.Context, binary string) (lines []line, err error) {
	release, err := harness.BuildRelease(ctx, harness.FirstRelease)
	if err != nil {
		return nil, err
	}
	var (
		histories [2]revisedHistory
		rebuilds  [2]cost
	)
	for n, program := range []string{binary, release} {
		err := withInstallation(ctx, program, nil, func(r installation) (err error) {
			if histories[n], err = fillRevisedHistory(ctx, r); err != nil {
				return err
			}
			if program == binary {
				if lines, err = histories[n].compareReads(ctx); err != nil {
					return err
				}
			}
			rebuilds[n], err = histories[n].rebuild(ctx)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	const baseline = "the first release"
	now, then := histories[0], histories[1]
	return append(lines,
		timeRatio("CPU of the ingests, with Postgres", now.ingestCPU, baseline, then.ingestCPU, 1.15),
		line{
			work: "The database after them", measured: fmt.Sprint(now.disk/mebibyte, " MiB"),
			baseline: fmt.Sprint(baseline, ": ", then.disk/mebibyte, " MiB"),
			value:    float64(now.disk) / float64(then.disk), limit: 1.15, unit: "x",
		},
		timeRatio("CPU of a rebuild, with Postgres", rebuilds[0].processor, baseline, rebuilds[1].processor, 0.85),
		timeRatio("Its time", rebuilds[0].elapsed, baseline, rebuilds[1].elapsed, noTarget),
		line{work: "Its peak memory, with Postgres", value: float64(rebuilds[0].memory) / mebibyte, limit: 400, unit: " MiB"},
	), nil
}

// compareReads gives every read of the past a moment of its own, among the revisions, unless its line names another.
func (h revisedHistory) compareReads(ctx context.Context) (lines []line, err error) {
	const samples, appendEvents = 30, 501
	newest := pastObjects - pastFiled - 1
	reads := []namedRead{
		{"A first page", "/api/objects"},
		{"A filtered page", "/api/objects?type=malware"},
		{"A value search", fmt.Sprintf("/api/objects?value=host-%d.past.example", newest)},
		{"One object", "/api/objects/" + pastID(newest)},
		{"A graph of 1,000 nodes", "/api/investigations/" + h.investigation + "/graph"},
	}
	counted := []namedRead{
		{"A counted total of 8,333, by a word", "/api/objects?q=group7"},
		{"A counted total of all that is unfiled", "/api/objects?filed=false"},
	}
	compare := func(read namedRead, when string, limit float64, moment func(n int) int) {
		if err == nil {
			var past, present time.Duration
			past, present, err = h.timePastAndPresent(ctx, read.path, samples, moment)
			lines = append(lines, timeRatio(read.name+when, past, "the present", present, limit))
		}
	}
	kinds := len(reads) + len(counted)
	among := func(kind int) func(int) int {
		return func(n int) int { return h.unrevised + (1+n*(kinds+3)+kind)*appendEvents }
	}
	for kind, read := range reads {
		compare(read, ", at a new moment", 2, among(kind))
	}
	compare(reads[0], ", at a new moment before the revisions", 2, func(n int) int { return (n + 1) * h.unrevised / (samples + 1) })
	for kind, read := range counted {
		compare(read, "", 3, among(len(reads)+kind))
	}
	for _, read := range reads {
		compare(read, ", just before 166,666 edits", 3, func(int) int { return h.unrevised })
	}
	return lines, err
}

// timePastAndPresent returns the medians. The two take turns by tens, since a connection that changes between them parses its statements again.
func (h revisedHistory) timePastAndPresent(ctx context.Context, path string, samples int, moment func(n int) int) (past, present time.Duration, err error) {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	var pasts, presents []time.Duration
	for n := 0; n < 2*samples && err == nil; n++ {
		var took time.Duration
		if n/10%2 == 0 {
			took, err = timeGet(ctx, h.installation, path)
			presents = append(presents, took)
		} else {
			took, err = timeGet(ctx, h.installation, fmt.Sprint(path, separator, "as_of=", moment(len(pasts))))
			pasts = append(pasts, took)
		}
	}
	if err != nil {
		return 0, 0, err
	}
	return median(pasts), median(presents), nil
}
