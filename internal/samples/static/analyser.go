package static

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/isolate"
	"github.com/custody/custody/internal/samples/similarity"
	"github.com/custody/custody/internal/samples/static/capa"
)

// The limits of one pass over one file. The file itself counts towards the memory.
const (
	timeLimit   = 2 * time.Minute
	memoryLimit = 2 << 30
	outputLimit = 64 << 20
)

// Options configure an Analyser.
type Options struct {
	// CapaRules is an optional folder of rules, which add to the starter set.
	CapaRules string
	// Slots is the number of files analysed at once. The default is 1.
	Slots int
	// Binary is the program that serves Task. The default is this one.
	Binary string
	Logger *slog.Logger
}

// Analyser analyses files in confined children. It is safe for concurrent use.
type Analyser struct {
	pool *isolate.Pool
}

// NewAnalyser loads the rules, and logs each that it skips. No child starts before the first file.
func NewAnalyser(o Options) (*Analyser, error) {
	if o.Logger == nil {
		o.Logger = slog.Default()
	}
	if o.CapaRules != "" {
		if _, err := os.ReadDir(o.CapaRules); err != nil {
			return nil, fmt.Errorf("reading the capa rules: %w", err)
		}
	}
	rules, problems := capa.Load(o.CapaRules)
	for _, problem := range problems {
		o.Logger.Warn("a capa rule is skipped", "error", problem)
	}
	setup, err := rules.MarshalBinary()
	if err != nil {
		return nil, fmt.Errorf("encoding the capa rules: %w", err)
	}
	pool, err := isolate.NewPool(isolate.Options{
		Task: Task, Setup: setup, Slots: o.Slots, Binary: o.Binary, Logger: o.Logger,
		Limits: isolate.Limits{Time: timeLimit, Memory: memoryLimit, Output: outputLimit},
	})
	if err != nil {
		return nil, err
	}
	return &Analyser{pool: pool}, nil
}

// Analyse describes the file at path. If parsing it ends the child, another reads it as plain bytes,
// and the Report says so. An error means that not even that could be done.
func (a *Analyser) Analyse(ctx context.Context, path string) (Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return Report{}, err
	}
	defer file.Close()

	report, fault := a.analyseInChild(ctx, file, depthFull)
	if !isolate.IsFault(fault) {
		return report, fault
	}
	if report, err = a.analyseInChild(ctx, file, depthBytes); err != nil {
		return Report{}, err
	}
	report.Warnings = append(report.Warnings, stix.Printable("the format and capabilities were not analysed: "+fault.Error()))
	return report, nil
}

// Close ends the children, and any analysis under way.
func (a *Analyser) Close() { a.pool.Close() }

// childReply carries a Report from the child, with the part that its JSON leaves out.
type childReply struct {
	Report   Report
	Sketches similarity.Sketches
}

func (a *Analyser) analyseInChild(ctx context.Context, file *os.File, d depth) (Report, error) {
	body, err := a.pool.Do(ctx, isolate.Request{Body: []byte(d), File: file})
	if err != nil {
		return Report{}, err
	}
	var got childReply
	if err := json.Unmarshal(body, &got); err != nil {
		return Report{}, fmt.Errorf("reading the static report: %w", err)
	}
	got.Report.Sketches = got.Sketches
	return got.Report, nil
}
