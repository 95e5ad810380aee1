package queries

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/redteam/exercise"
)

const runColumns = `id::text, scenario::text, scenario_name, technique_ids, status, triggered_by, requested_by, dry_run,
	token, investigation, error, probe, begun, queued_at, changed_at, started_at, completed_at,
	(SELECT count(*) FROM result WHERE result.run = run.id AND result.status NOT IN ('dry_run', 'error'))`

// Runs lists runs without their results, newest first. An empty scenario matches all.
func (q *Queries) Runs(ctx context.Context, scenarioID string, w Window) ([]exercise.Run, error) {
	var f filter
	if scenarioID != "" {
		f.and("scenario = ?", scenarioID)
	}
	return read(ctx, q, auth.DefaultTenant, func(v view) ([]exercise.Run, error) { return v.runs(ctx, f, w) })
}

// EndedRuns lists the runs that have ended, newest first, with their results but not their evidence.
func (q *Queries) EndedRuns(ctx context.Context) ([]exercise.Run, error) {
	var f filter
	f.and("completed_at IS NOT NULL")
	return read(ctx, q, auth.DefaultTenant, func(v view) ([]exercise.Run, error) {
		runs, err := v.runs(ctx, f, Window{})
		if err != nil {
			return nil, err
		}
		results, err := v.results(ctx, `'[]'::bytea`, filter{})
		for i := range runs {
			runs[i].Results = results[runs[i].ID]
		}
		return runs, err
	})
}

func (v view) runs(ctx context.Context, f filter, w Window) ([]exercise.Run, error) {
	limit, args := f.window(w.Offset, w.Limit)
	return all[exercise.Run](ctx, v, `SELECT `+runColumns+` FROM run`+f.where()+`ORDER BY sequence DESC`+limit, args...)
}

// Run returns one run with its results.
func (q *Queries) Run(ctx context.Context, id string) (exercise.Run, error) {
	return read(ctx, q, auth.DefaultTenant, func(v view) (exercise.Run, error) {
		run, err := one[exercise.Run](ctx, v, "run", `SELECT `+runColumns+` FROM run WHERE id = $1`, id)
		if err != nil {
			return run, err
		}
		var f filter
		f.and("run = ?", id)
		results, err := v.results(ctx, "evidence", f)
		run.Results = results[id]
		return run, err
	})
}

// AwaitRun returns once a run has ended and the step that it was taking, if any, has its result.
func (q *Queries) AwaitRun(ctx context.Context, id string) (exercise.Run, error) {
	return awaitJob(ctx, q, func(ctx context.Context) (exercise.Run, bool, error) {
		run, err := q.Run(ctx, id)
		return run, run.Ended() && (len(run.Results) >= run.Begun || run.Status == exercise.Failed), err
	})
}

// results returns results by their run, in the order of the steps.
func (v view) results(ctx context.Context, evidenceColumn string, f filter) (map[string][]exercise.Result, error) {
	rows, _ := v.Query(ctx, `SELECT id::text, run::text, technique, tactic, status, detected_by, error, executed_at, findings, `+evidenceColumn+`, visits
		FROM result`+f.where()+`ORDER BY run, step`, f.args...)
	results, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r exercise.Result, err error) {
		var findings, evidence []byte
		var visits *int
		if err := row.Scan(&r.ID, &r.RunID, &r.TechniqueID, &r.Tactic, &r.Status, &r.DetectedBy, &r.Error, &r.ExecutedAt, &findings, &evidence, &visits); err != nil {
			return r, err
		}
		if err := json.Unmarshal(findings, &r.Findings); err != nil {
			return r, err
		}
		if visits != nil && len(r.Findings) > 0 {
			r.Findings[0] = fmt.Appendf(nil, `{"visits":%d,%s`, *visits, r.Findings[0][1:])
		}
		return r, json.Unmarshal(evidence, &r.Evidence)
	})
	byRun := map[string][]exercise.Result{}
	for _, r := range results {
		byRun[r.RunID] = append(byRun[r.RunID], r)
	}
	return byRun, err
}

// Standings returns the state of each technique that has had a conclusive result, by its id.
func (q *Queries) Standings(ctx context.Context) ([]exercise.Standing, error) {
	return read(ctx, q, auth.DefaultTenant, func(v view) ([]exercise.Standing, error) { return v.standings(ctx) })
}

func (v view) standings(ctx context.Context) ([]exercise.Standing, error) {
	return all[exercise.Standing](ctx, v, `
		SELECT DISTINCT ON (technique) technique, tactic,
		       CASE WHEN status <> 'success' THEN 'closed'
		            WHEN bool_or(status <> 'success') OVER (PARTITION BY technique) THEN 'regressed' ELSE 'open' END,
		       run::text, id::text, status, detected_by, executed_at
		FROM result WHERE status IN ('success', 'detected', 'blocked') ORDER BY technique, sequence DESC`)
}

// dossierUndetected tells only the default tenant, whose hosts the runs used.
func (v view) dossierUndetected(ctx context.Context, d *dossier.Dossier) error {
	if d.Tenant != auth.DefaultTenant {
		return nil
	}
	standings, err := v.standings(ctx)
	for _, s := range standings {
		if s.State != exercise.Closed {
			d.Undetected = append(d.Undetected, s.TechniqueID)
		}
	}
	return err
}

// HasDrill reports whether a drill was ever opened.
func (q *Queries) HasDrill(ctx context.Context, id string) (bool, error) {
	return read(ctx, q, anyTenant, func(v view) (bool, error) {
		n, err := count(ctx, v, `SELECT count(*) FROM drill WHERE id = $1`, id)
		return n > 0, err
	})
}
