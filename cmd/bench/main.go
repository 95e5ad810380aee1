// Command bench measures the real binary, each piece of work beside its baseline in the same run.
//
// It reports figures and never fails for a missed target: these are benchmarks, not timed tests.
// Arguments name the benchmarks to run; without any, all run.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/harness"
)

type benchmark struct {
	name string
	run  func(ctx context.Context, binary string) ([]line, error)
}

var benchmarks = []benchmark{
	{"ingest", benchIngest},
	{"bulk", benchBulk},
	{"retraction", benchRetraction},
	{"editions", benchEditions},
	{"reads", benchReads},
	{"notes", benchNotes},
	{"history", benchHistory},
	{"past", benchPast},
	{"streams", benchStreams},
	{"changes", benchChanges},
	{"idle", benchIdle},
	{"workbench", benchWorkbench},
	{"lookup", benchLookup},
	{"blocklist", benchBlocklist},
	{"disclosure", benchDisclosure},
	{"static", benchStatic},
	{"office", benchOffice},
	{"upload", benchUpload},
	{"similar", benchSimilar},
	{"rules", benchRules},
	{"yara", benchYARA},
	{"logs", benchLogs},
	{"audit", benchAudit},
	{"extract", benchExtract},
	{"witness", benchWitness},
}

// line is one comparison. The target is met if value is at most limit, or with atLeast no less.
type line struct {
	work, measured, baseline string
	value, limit             float64
	unit                     string
	atLeast                  bool
}

// noTarget is the limit of a line that only reports its figure.
const noTarget = 0

// target returns the line's last two cells: what it aims for, and whether that was met.
func (l line) target() string {
	if l.limit == noTarget {
		return "none\t"
	}
	bound, met := "at most", l.value <= l.limit
	if l.atLeast {
		bound, met = "at least", l.value >= l.limit
	}
	return fmt.Sprintf("%s %g%s\t%s", bound, l.limit, l.unit, map[bool]string{true: "met", false: "MISSED"}[met])
}

// timeRatio compares two times.
func timeRatio(work string, measured time.Duration, baseline string, base time.Duration, limit float64) line {
	return line{
		work: work, measured: round(measured), baseline: baseline + ": " + round(base),
		value: float64(measured) / float64(base), limit: limit, unit: "x",
	}
}

func round(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func p99(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)*99/100]
}

func timed(work func() error) (time.Duration, error) {
	start := time.Now()
	err := work()
	return time.Since(start), err
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(names []string) (err error) {
	for _, name := range names {
		if !slices.ContainsFunc(benchmarks, func(b benchmark) bool { return b.name == name }) {
			return fmt.Errorf("there is no benchmark named %q", name)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "custody-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	binary, err := harness.Build(ctx, dir)
	if err != nil {
		return err
	}

	fmt.Printf("%s/%s, %d cores, fsync on\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, b := range benchmarks {
		if ctx.Err() == nil && (len(names) == 0 || slices.Contains(names, b.name)) {
			// All of them take most of an hour, so one that fails does not stop the rest.
			err = errors.Join(err, b.print(ctx, binary))
		}
	}
	return errors.Join(err, ctx.Err())
}

// print runs the benchmark and prints its table.
func (b benchmark) print(ctx context.Context, binary string) error {
	fmt.Printf("\n%s\n", b.name)
	lines, err := b.run(ctx, binary)
	if errors.Is(err, corpus.ErrUnset) {
		fmt.Println("not run:", err)
		return nil
	}
	if err != nil {
		fmt.Println("FAILED:", err)
		return fmt.Errorf("%s: %w", b.name, err)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "Work\tMeasured\tBaseline\tResult\tTarget\t")
	for _, l := range lines {
		fmt.Fprintf(table, "%s\t%s\t%s\t%.3g%s\t%s\n", l.work, l.measured, l.baseline, l.value, l.unit, l.target())
	}
	return table.Flush()
}
