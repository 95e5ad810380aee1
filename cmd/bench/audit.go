package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
)

// flatMemory is the most that a peak may grow while the history grows tenfold.
const flatMemory = 1.5

// auditCosts are those of one length of history.
type auditCosts struct {
	events                                int
	export, verify, hash, backup, restore cost
}

// benchAudit measures everything that passes over the whole history, at two lengths of it.
func benchAudit(ctx context.Context, binary string) (lines []line, err error) {
	err = withInstallation(ctx, binary, nil, func(r installation) error {
		short, err := measureAudit(ctx, r, shortHistory)
		if err != nil {
			return err
		}
		long, err := measureAudit(ctx, r, longHistory)
		lines = []line{
			memoryGrowth("Memory added by an export", long.export, short.export),
			memoryGrowth("Memory of audit verify", long.verify, short.verify),
			memoryGrowth("Memory of backup", long.backup, short.backup),
			memoryGrowth("Memory of restore", long.restore, short.restore),
		}
		for _, c := range []auditCosts{short, long} {
			work := fmt.Sprintf("audit verify, %d events", c.events)
			lines = append(lines,
				timeRatio(work, c.verify.elapsed, "sha256sum", c.hash.elapsed, 10),
				timeRatio(work+", CPU", c.verify.processor, "sha256sum", c.hash.processor, 10))
		}
		return err
	})
	return lines, err
}

func memoryGrowth(work string, long, short cost) line {
	return line{
		work: fmt.Sprintf("%s, %d events", work, longHistory), measured: long.String(),
		baseline: fmt.Sprintf("%d: %s", shortHistory, short),
		value:    float64(long.memory) / float64(short.memory), limit: flatMemory, unit: "x",
	}
}

func measureAudit(ctx context.Context, r installation, events int) (c auditCosts, err error) {
	dir, err := os.MkdirTemp("", "custody-bench")
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	pack, log, backup := filepath.Join(dir, "pack.zip"), filepath.Join(dir, "events.jsonl"), filepath.Join(dir, "backup.zip")

	if _, err := fillHistory(ctx, r, events); err != nil {
		return c, err
	}
	c.events = events
	for _, step := range []struct {
		name    string
		cost    *cost
		measure func() (cost, error)
	}{
		{"export", &c.export, func() (cost, error) { return exportPack(ctx, r, pack) }},
		{"verify", &c.verify, func() (cost, error) { return runChild(ctx, r.Binary, "audit", "verify", pack) }},
		{"sha256sum", &c.hash, func() (cost, error) { return hashEvents(ctx, pack, log) }},
		{"backup", &c.backup, func() (cost, error) {
			return runChild(ctx, r.Binary, "backup", backup, "--data", r.Data, "--postgres-url", r.PostgresURL)
		}},
		{"restore", &c.restore, func() (cost, error) { return restoreBackup(ctx, r.Binary, backup, dir) }},
	} {
		if *step.cost, err = step.measure(); err != nil {
			return c, fmt.Errorf("%s: %w", step.name, err)
		}
		fmt.Fprintf(os.Stderr, "%s: %s\n", step.name, step.cost)
	}
	return c, nil
}

// exportPack restarts the server first, since the ingests have left a peak that would hide the export's.
func exportPack(ctx context.Context, r installation, path string) (c cost, err error) {
	if err := r.Restart(ctx); err != nil {
		return c, err
	}
	idle, err := r.RSS()
	if err != nil {
		return c, err
	}
	c.elapsed, err = timed(func() error {
		answer, err := r.admin.Open(ctx, http.MethodGet, "/api/audit/export", nil)
		if err != nil {
			return err
		}
		defer answer.Body.Close()
		if answer.StatusCode != http.StatusOK {
			return fmt.Errorf("the server answered %s", answer.Status)
		}
		return save(path, answer.Body)
	})
	if err != nil {
		return c, err
	}
	peak, err := r.PeakRSS()
	c.memory = peak - idle
	return c, err
}

// hashEvents unpacks the events beforehand, so the baseline pays for nothing but the hash.
func hashEvents(ctx context.Context, pack, path string) (cost, error) {
	archive, err := zip.OpenReader(pack)
	if err != nil {
		return cost{}, err
	}
	defer archive.Close()
	events, err := archive.Open("events.jsonl")
	if err != nil {
		return cost{}, err
	}
	defer events.Close()
	if err := save(path, events); err != nil {
		return cost{}, err
	}
	return runChild(ctx, "sha256sum", path)
}

// restoreBackup starts the empty Postgres itself, so that the figures are the command's alone.
func restoreBackup(ctx context.Context, binary, backup, dir string) (c cost, err error) {
	database, err := startPostgres(ctx, dir)
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, database.Stop()) }()
	return runChild(ctx, binary, "restore", backup, "--data", filepath.Join(dir, "data"), "--postgres-url", database.URL())
}

func save(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
