// Package rules checks and runs detection rules, in any of the three engines.
//
// Rules are untrusted. No body is parsed or run in this process: that happens in a few long-lived
// confined children. A rule that meets a limit fails alone, and the others still get their verdicts.
package rules

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/pasted"
	"github.com/custody/custody/internal/detection/rules/prolog"
	"github.com/custody/custody/internal/detection/rules/sigma"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/isolate"
)

// The engines.
const (
	YAML   = "yaml"
	Hy     = "hy"
	Prolog = "prolog"
	// YARA rules scan samples, so this package neither checks nor runs them.
	YARA = "yara"
)

const outputBytes = 64 << 20

// Rule is one version of a rule.
type Rule struct {
	ID                 string
	Version            int
	Name, Engine, Body string
	Diagnostics        []facts.Diagnostic
}

// text is the body without the byte order mark that an editor may have put before it.
func (r Rule) text() string { return strings.TrimPrefix(r.Body, "\uFEFF") }

// Ingest is one that a hunt replays, and when it arrived.
type Ingest struct {
	ID   string
	Time time.Time
}

// Checked is what can be told of a body without running it. Tags, Author and Header are a Sigma rule's own.
type Checked struct {
	Diagnostics []facts.Diagnostic
	Tags        []string
	Author      string
	Header      sigma.Header
	// NotSigma is set for a YAML body that does not even look like a Sigma rule.
	NotSigma bool
}

// Options bound one evaluation, and the number at once.
type Options struct {
	Time   time.Duration
	Memory input.Size
	Slots  int
	Logger *slog.Logger
}

// Engines is safe for concurrent use.
type Engines struct {
	options Options
	// Checking has children of its own, so that saving a rule never waits for one that loops.
	checkPool, judgePool *isolate.Pool
	// So have logs, whose rules stay compiled and indexed from one batch to the next.
	logPool *isolate.Pool
	// prolog is nil without SWI-Prolog.
	prolog *prolog.Engine
}

// New starts no process.
func New(o Options) (e *Engines, err error) {
	e = &Engines{options: o}
	pool := isolate.Options{
		Task: Task, Logger: o.Logger, Limits: isolate.Limits{Time: o.Time, Memory: int64(o.Memory), Output: outputBytes},
	}
	if e.checkPool, err = isolate.NewPool(pool); err != nil {
		return nil, err
	}
	pool.Slots = o.Slots
	if e.judgePool, err = isolate.NewPool(pool); err != nil {
		return nil, err
	}
	pool.Setup, pool.Idle = []byte(logSetup), logChildIdle
	if e.logPool, err = isolate.NewPool(pool); err != nil {
		return nil, err
	}
	e.prolog, err = prolog.New(prolog.Options{Time: o.Time, Memory: int64(o.Memory), Slots: o.Slots, Logger: o.Logger})
	if errors.Is(err, prolog.ErrMissing) {
		e.prolog, err = nil, nil
	}
	return e, err
}

// HasProlog reports whether SWI-Prolog is installed.
func (e *Engines) HasProlog() bool { return e.prolog != nil }

// Close ends every child.
func (e *Engines) Close() {
	e.checkPool.Close()
	e.judgePool.Close()
	e.logPool.Close()
	if e.prolog != nil {
		e.prolog.Close()
	}
}

// Check compiles a body. It refuses an engine that is not installed: its diagnostics could only be guessed.
func (e *Engines) Check(ctx context.Context, engine, body string) (checked Checked, err error) {
	rule := Rule{Engine: engine, Body: body}
	switch {
	case engine != Prolog:
		err = askChild(ctx, e.checkPool, request{Check: &rule}, nil, &checked)
	case e.prolog == nil:
		return checked, fault.Invalid("engine: %v", prolog.ErrMissing)
	default:
		checked.Diagnostics, err = e.prolog.Check(ctx, rule.text())
		checked.Diagnostics = withCauses(checked.Diagnostics, pasted.Prolog(rule.text()))
	}
	if isolate.IsFault(err) {
		return Checked{Diagnostics: []facts.Diagnostic{{
			Line: 1, Message: "the rule could not be compiled: " + e.describeFault(err),
		}}}, nil
	}
	checked.Diagnostics = checked.Diagnostics[:min(len(checked.Diagnostics), facts.MaxDiagnostics)]
	for i, d := range checked.Diagnostics {
		checked.Diagnostics[i].Message = printable(d.Message)
	}
	checked.Author = printable(checked.Author)
	for _, text := range []*string{&checked.Header.ID, &checked.Header.Title, &checked.Header.Description} {
		*text = stix.Printable(*text)
	}
	return checked, err
}

// withCauses puts what was pasted before what the compiler made of the same line.
func withCauses(diagnostics, causes []facts.Diagnostic) []facts.Diagnostic {
	all := append(causes, diagnostics...)
	slices.SortStableFunc(all, func(a, b facts.Diagnostic) int { return a.Line - b.Line })
	return all
}

// describeFault says why a child ended. What it printed is a stack trace, which is no use to a rule's author.
func (e *Engines) describeFault(err error) string {
	switch {
	case errors.Is(err, isolate.ErrTime):
		return fmt.Sprintf("it met the time limit of %s (--rule-timeout)", e.options.Time)
	case errors.Is(err, isolate.ErrOutput):
		return fmt.Sprintf("it met the output limit of %s", input.Size(outputBytes))
	case errors.Is(err, isolate.ErrMemory):
		return fmt.Sprintf("it met the memory limit of %s (--rule-memory)", e.options.Memory)
	}
	e.options.Logger.Warn("a rule crashed its process", "error", err)
	return "it crashed its process"
}

// Techniques returns the technique ids among tags such as T1059 and attack.t1059.004, sorted.
func Techniques(tags []string) (ids []string) {
	for _, tag := range tags {
		if id, ok := attack.ParseID(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(tag)), "attack.")); ok {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Explain puts diagnostics into one sentence.
func Explain(diagnostics []facts.Diagnostic) string {
	return "the rule has diagnostics: " + facts.JoinDiagnostics(diagnostics)
}
