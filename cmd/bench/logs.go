package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/testkit/harness"
	"github.com/custody/custody/internal/testkit/sigmarules"
)

// These are at full scale.
const (
	largestBatch  = 250_000_000
	liveValues    = 1_000_000
	ripgrepValues = 100_000
	windowsRules  = 3000
)

const (
	largeBatches = 4
	smallBatch   = 1000
	sweptValues  = 10_000
	sweepRounds  = 3
	// heapRest is how long a quiet server takes to hand back its garbage.
	heapRest = 45 * time.Second
)

// logBench is one installation that is sent logs, and the files that it is sent.
type logBench struct {
	installation
	postgres  harness.Family
	scale     float64
	dir       string
	mixed     []logFile
	windows   logFile
	baselines logBaselines
	// sent numbers the batches.
	sent  int
	lines []line
}

// benchLogs sends logs through POST /logs, and counts the processor time of the server, its children and Postgres.
// CUSTODY_BENCH_SCALE, such as 0.01, shrinks the logs, the values and the rules, for a trial whose figures mean little.
func benchLogs(ctx context.Context, binary string) (lines []line, err error) {
	b := &logBench{}
	if b.scale, err = benchScale(); err != nil {
		return nil, err
	}
	if b.dir, err = os.MkdirTemp("", "custody-bench"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	err = withInstallation(ctx, binary, nil, func(r installation) error {
		b.installation = r
		for _, step := range []func(context.Context) error{
			b.writeFiles, b.runBaselines, b.findPostgres, b.measureValues, b.measureKept, b.measureSweep,
			b.measureSmallBatches, b.measureUnkept, b.measureRules,
		} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return b.lines, err
}

func benchScale() (float64, error) {
	scale, err := strconv.ParseFloat(cmp.Or(os.Getenv("CUSTODY_BENCH_SCALE"), "1"), 64)
	if err != nil || scale < 0.01 || scale > 1 {
		return 0, errors.New("CUSTODY_BENCH_SCALE must be from 0.01 to 1")
	}
	return scale, nil
}

func (b *logBench) scaled(n int) int { return int(float64(n) * b.scale) }

func (b *logBench) writeFiles(context.Context) (err error) {
	t := newTraffic()
	for n := range largeBatches {
		file, err := t.write(filepath.Join(b.dir, fmt.Sprint("mixed-", n)), b.scaled(largestBatch), slices.Concat(t.zeek(), t.zeek(), t.sysmon()))
		if err != nil {
			return err
		}
		b.mixed = append(b.mixed, file)
	}
	b.windows, err = t.write(filepath.Join(b.dir, "windows"), b.scaled(largestBatch), t.sysmon())
	return err
}

func (b *logBench) findPostgres(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, b.PostgresURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	b.postgres, err = harness.ParentOf(int(conn.PgConn().PID()))
	return err
}

// measureValues compares a server that has just loaded them with one that has none.
func (b *logBench) measureValues(ctx context.Context) error {
	time.Sleep(heapRest)
	empty, err := b.RSS()
	if err != nil {
		return err
	}
	const atOnce = 20_000
	for from, count := 0, b.scaled(liveValues); from < count; from += atOnce {
		list := valueList(liveValue, from, min(from+atOnce, count))
		if err := b.admin.Call(ctx, http.MethodPost, "/ingest?format=list", list, http.StatusOK, nil); err != nil {
			return err
		}
	}
	if err := b.restart(ctx); err != nil {
		return err
	}
	time.Sleep(heapRest)
	resting, err := b.RSS()
	b.lines = append(b.lines, line{
		work:  fmt.Sprintf("The server's memory for %d live values, at rest", b.scaled(liveValues)),
		value: float64(resting-empty) / mebibyte, limit: 100, unit: " MiB",
	})
	return err
}

func valueList(value func(int) string, from, to int) (list []byte) {
	for n := from; n < to; n++ {
		list = append(append(list, value(n)...), '\n')
	}
	return list
}

// restart starts the server with other flags, and has it load the live values.
func (b *logBench) restart(ctx context.Context, args ...string) error {
	b.Args = args
	if err := b.Restart(ctx); err != nil {
		return err
	}
	_, err := b.post(ctx, bytes.NewReader(nil))
	return err
}

func (b *logBench) measureKept(ctx context.Context) error {
	before, err := blobBytes(b.installation)
	if err != nil {
		return err
	}
	var grown int64
	used, err := b.processorTime(func() (err error) {
		grown, err = growthDuring(b.installation, func() error { return b.send(ctx, b.mixed...) })
		return err
	})
	if err != nil {
		return err
	}
	after, err := blobBytes(b.installation)
	size, base := sizeOf(b.mixed...), b.baselines
	b.lines = append(b.lines,
		line{
			work:  "The most that it grew for batches of " + megabytes(int64(b.mixed[0].bytes)),
			value: float64(grown) / mebibyte, limit: 100, unit: " MiB",
		},
		speedRatio(megabytes(size)+" of Zeek and Sysmon JSON, matched against those values and kept", size, used, "jq -c .", base.jq, 3),
		speedRatio("The same", size, used, fmt.Sprintf("rg -F -f with %d values", b.scaled(ripgrepValues)), base.ripgrep, noTarget),
		line{
			work: "Kept logs with their filters", measured: megabytes(after - before), baseline: "zstd -3: " + megabytes(base.compressed),
			value: float64(after-before) / float64(base.compressed), limit: 1.15, unit: "x",
		},
	)
	return err
}

func (b *logBench) measureSweep(ctx context.Context) error {
	var times []time.Duration
	for round := range sweepRounds {
		values := strings.Fields(string(valueList(unseenValue, round*sweptValues, (round+1)*sweptValues)))
		var result struct {
			Complete bool
			Seen     []any
		}
		took, err := timed(func() error { return b.runJob(ctx, "/api/sweeps", map[string]any{"values": values}, &result) })
		if err != nil {
			return err
		}
		if !result.Complete || len(result.Seen) > 0 {
			return fmt.Errorf("a sweep of unseen values gave %+v", result)
		}
		times = append(times, took)
	}
	work := fmt.Sprintf("A sweep of %d unseen values over them", sweptValues)
	b.lines = append(b.lines, timeRatio(work, median(times), "zstd -d", b.baselines.decompress, 0.1))
	return nil
}

func (b *logBench) measureSmallBatches(ctx context.Context) error {
	file := b.mixed[0]
	whole, err := b.processorTime(func() error { return b.send(ctx, file) })
	if err != nil {
		return err
	}
	text, err := os.ReadFile(file.path)
	if err != nil {
		return err
	}
	var total logCounts
	parts, err := b.processorTime(func() error {
		for records := range slices.Chunk(slices.Collect(bytes.Lines(text)), smallBatch) {
			counts, err := b.post(ctx, bytes.NewReader(bytes.Join(records, nil)))
			if err != nil {
				return err
			}
			total.Records += counts.Records
			total.IndicatorMatches += counts.IndicatorMatches
		}
		return total.check(file)
	})
	work := fmt.Sprintf("Processor time for %s in batches of %d records", megabytes(sizeOf(file)), smallBatch)
	b.lines = append(b.lines, timeRatio(work, parts, "in one batch", whole, 3))
	return err
}

func (b *logBench) measureUnkept(ctx context.Context) error {
	if err := b.restart(ctx, "--log-retention", "0"); err != nil {
		return err
	}
	// What was kept until now is erased too, and that is no part of the work.
	if err := b.awaitErasure(ctx); err != nil {
		return err
	}
	used, err := b.processorTime(func() error {
		if err := b.send(ctx, b.mixed...); err != nil {
			return err
		}
		return b.awaitErasure(ctx)
	})
	size := sizeOf(b.mixed...)
	b.lines = append(b.lines, speedRatio("The "+megabytes(size)+" with --log-retention 0", size, used, "jq -c .", b.baselines.jq, 5))
	return cmp.Or(err, b.restart(ctx))
}

// measureRules then reads beside the same work, since reading takes processor time too.
func (b *logBench) measureRules(ctx context.Context) error {
	var matching []string
	for _, rule := range sigmarules.Windows(b.scaled(windowsRules)) {
		if _, err := activateRule(ctx, b.installation, rule.Title, "yaml", rule.Body); err != nil {
			return err
		}
		matching = append(matching, rule.Match)
	}
	used, err := b.processorTime(func() error { return b.send(ctx, b.windows) })
	if err != nil {
		return err
	}
	counts, err := b.post(ctx, strings.NewReader(strings.Join(matching, "\n")))
	if err != nil || counts.RuleMatches < len(matching) {
		return cmp.Or(err, fmt.Errorf("an event for each of %d rules gave %d matches", len(matching), counts.RuleMatches))
	}
	reads, err := readDuring(ctx, b.installation, func() error { return b.send(ctx, b.windows, b.mixed[0]) })
	if err != nil || len(reads) == 0 {
		return cmp.Or(err, errors.New("the logs were matched before any read was made"))
	}
	size := sizeOf(b.windows)
	b.lines = append(b.lines,
		speedRatio(fmt.Sprintf("%s of Windows events under %d Sigma rules as well", megabytes(size), b.scaled(windowsRules)),
			size, used, "jq -c .", b.baselines.jqOfWindows, 1),
		timeRatio(fmt.Sprintf("A point read meanwhile, p99 of %d (the slowest: %s)", len(reads), round(slices.Max(reads))),
			p99(reads), "the bound", specifiedLatency, 1),
	)
	return nil
}

// speedRatio compares the processor times that the same bytes took.
func speedRatio(work string, size int64, used time.Duration, baseline string, base time.Duration, atLeast float64) line {
	speed := func(d time.Duration) string {
		return fmt.Sprintf("%.0f MB a CPU-second", float64(size)/1e6/d.Seconds())
	}
	return line{
		work: work, measured: speed(used), baseline: baseline + ": " + speed(base),
		value: float64(base) / float64(used), limit: atLeast, unit: "x", atLeast: true,
	}
}

func megabytes(size int64) string { return fmt.Sprintf("%.1f MB", float64(size)/1e6) }

func sizeOf(files ...logFile) (size int64) {
	for _, file := range files {
		size += int64(file.bytes)
	}
	return size
}
