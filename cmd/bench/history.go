package main

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"
)

// benchHistory compares reads at two lengths of history, and then a rebuild with the ingests that made the longer.
func benchHistory(ctx context.Context, binary string) (lines []line, err error) {
	err = withInstallation(ctx, binary, nil, func(short installation) error {
		return withInstallation(ctx, binary, nil, func(long installation) error {
			shortReads, _, err := fillInstallation(ctx, short, shortHistory)
			if err != nil {
				return err
			}
			longReads, ingesting, err := fillInstallation(ctx, long, longHistory)
			if err != nil {
				return err
			}
			for i, read := range longReads {
				var times [2][]time.Duration
				for range 101 {
					for n, r := range []installation{long, short} {
						took, err := timeGet(ctx, r, [][]namedRead{longReads, shortReads}[n][i].path)
						times[n] = append(times[n], took)
						if err != nil {
							return err
						}
					}
				}
				lines = append(lines, timeRatio(read.name+", at 1,000,000 events", median(times[0]), "100,000", median(times[1]), 1.5))
			}
			if err := long.Stop(); err != nil {
				return err
			}
			rebuild, err := runChild(ctx, binary, "rebuild", "--data", long.Data, "--postgres-url", long.PostgresURL)
			lines = append(lines, timeRatio("custody rebuild, 1,000,000 events", rebuild.elapsed, "their ingests", ingesting, 1))
			return err
		})
	})
	return lines, err
}

type namedRead struct{ name, path string }

// fillInstallation fills a history, with an investigation, a sample, a rule, a report and a run for every 2,000 events, so that every list grows with it.
// It returns the reads to time, and how long the ingests took.
func fillInstallation(ctx context.Context, r installation, events int) (reads []namedRead, ingesting time.Duration, err error) {
	if _, err := submitTexts(ctx, r, events/2000); err != nil {
		return nil, 0, err
	}
	for range events / 2000 {
		if err := addOneOfEach(ctx, r); err != nil {
			return nil, 0, err
		}
	}
	if ingesting, err = fillHistory(ctx, r, events); err != nil {
		return nil, 0, err
	}
	var found struct {
		Items []struct{ Object struct{ ID string } }
	}
	const search = "/api/objects?value=host-99000.history.example"
	if err := r.admin.Call(ctx, http.MethodGet, search, nil, http.StatusOK, &found); err != nil || len(found.Items) != 1 {
		return nil, 0, cmp.Or(err, errors.New("the value search does not find its one object"))
	}
	for _, list := range []string{
		"/api/objects", investigations, "/api/analysis/reports", "/api/rules", "/api/jobs", "/api/admin/audit", "/api/audit/events",
		"/analyses", "/api/v1/runs?limit=25", "/api/v1/scenarios?limit=25",
	} {
		reads = append(reads, namedRead{"First page of " + list, list})
	}
	return slices.Concat(reads, []namedRead{
		{"Value search", search},
		{"The overview", "/api/overview"},
		{"Search for a word of one object", "/api/search?q=99000"},
		{"Search for a word of every object", "/api/search?q=host"},
		{"Search for a value", "/api/search?q=host-99000.history.example"},
		{"One object", "/api/objects/" + found.Items[0].Object.ID},
	}), ingesting, nil
}

func addOneOfEach(ctx context.Context, r installation) error {
	investigation, err := openInvestigation(ctx, r)
	if err != nil {
		return err
	}
	if err := r.admin.Call(ctx, http.MethodPost, investigations+"/"+investigation+"/report-draft", nil,
		http.StatusAccepted, nil); err != nil {
		return err
	}
	rule := map[string]string{"name": "Benchmark", "engine": "hy", "body": `(defn match [inv] (has-ttp "T1082"))`}
	if err := r.admin.Call(ctx, http.MethodPost, "/api/rules", rule, http.StatusCreated, nil); err != nil {
		return err
	}
	var scenario struct {
		ID string `json:"scenario_id"`
	}
	draft := map[string]any{"name": "Benchmark", "technique_ids": []string{"T1124"}}
	if err := r.admin.Call(ctx, http.MethodPost, "/api/v1/scenarios", draft, http.StatusCreated, &scenario); err != nil {
		return err
	}
	return r.admin.Call(ctx, http.MethodPost, "/api/v1/scenarios/"+scenario.ID+"/run",
		map[string]bool{"async": false, "dry_run": true}, http.StatusOK, nil)
}
