// Package prolog runs detection rules on SWI-Prolog, in confined processes that each serve many rules.
//
// A body is read as clauses into a module of its own, which is destroyed afterwards. It runs only if
// library(sandbox), narrowed to goals that keep no state, admits all of it. Whatever a rule then does fails
// that rule alone. The program must call isolate.Main.
package prolog

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/platform/isolate"
)

const (
	defaultTime   = 10 * time.Second
	defaultMemory = 512 << 20
	maxOutput     = 16 << 20
)

var (
	//go:embed driver.pl
	driverSource string
	//go:embed check.pl
	checkSource string
)

// ErrMissing says that SWI-Prolog is not installed.
var ErrMissing = errors.New("prolog rules need SWI-Prolog, and swipl is not installed: install the package swi-prolog-core")

// Options have defaults for what is zero.
type Options struct {
	// Time bounds the checking of one rule, and again its run. The default is 10 seconds.
	Time time.Duration
	// Memory bounds a process's growth, facts included. A quarter of it is for the stacks. The default is 512 MiB.
	Memory int64
	// Slots is the greatest number of processes. The default is 1.
	Slots  int
	Logger *slog.Logger
}

// Engine checks and runs rules. It is safe for concurrent use.
type Engine struct {
	pool   *isolate.Pool
	limits isolate.Limits
}

// New starts no process. It returns ErrMissing if there is no swipl on the PATH.
func New(o Options) (*Engine, error) {
	swipl, err := exec.LookPath("swipl")
	if err != nil {
		return nil, ErrMissing
	}
	if swipl, err = filepath.EvalSymlinks(swipl); err != nil {
		return nil, fmt.Errorf("finding swipl: %w", err)
	}
	limits := isolate.Limits{Time: cmp.Or(o.Time, defaultTime), Memory: cmp.Or(o.Memory, defaultMemory), Output: maxOutput}
	source := driverSource + checkSource + predicateClauses()
	pool, err := isolate.NewPool(isolate.Options{
		Task: "prolog",
		Program: []string{
			swipl, "-q", "-f", "none", "-F", "none", "--no-packs", "--no-tty", "--no-signals", "--no-threads", "--no-debug",
			"--on-error=halt", fmt.Sprintf("--stack-limit=%d", stackLimit(limits)),
			"-g", fmt.Sprintf(bootstrap, len(source)), "-g", "driver:main", "-t", "halt",
		},
		Setup: []byte(source), Readable: libraryFolders(swipl), Limits: limits, Slots: o.Slots, Logger: o.Logger,
	})
	if err != nil {
		return nil, err
	}
	return &Engine{pool, limits}, nil
}

// bootstrap loads the driver from the first request, so that no file need be written.
const bootstrap = `prompt(_,''),set_stream(user_input,encoding(octet)),read_string(user_input,5,_),` +
	`read_string(user_input,%d,Text),open_string(Text,In),load_files(driver,[stream(In)])`

// stackLimit leaves room for the copy that is made when a stack grows.
func stackLimit(limits isolate.Limits) int64 { return limits.Memory / 4 }

// libraryFolders finds the folder of SWI-Prolog's libraries, within which its program is installed.
func libraryFolders(swipl string) []string {
	for dir := filepath.Dir(swipl); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "library", "sandbox.pl")); err == nil {
			return []string{dir}
		}
	}
	return nil
}

// Close fails the calls in flight, and returns when every process has ended.
func (e *Engine) Close() { e.pool.Close() }

// Check says why a body cannot run, in the order of its lines. It never runs the rule.
func (e *Engine) Check(ctx context.Context, body string) (diagnostics []facts.Diagnostic, err error) {
	err = e.pool.Hold(ctx, func(ctx context.Context, child *isolate.Child) error {
		d := driver{child: child, limits: e.limits}
		diagnostics, err = d.check(ctx, body)
		if err != nil && ctx.Err() == nil {
			diagnostics, err = []facts.Diagnostic{{Line: 1, Message: "the rule cannot be checked: " + err.Error()}}, nil
		}
		return err
	})
	return diagnostics, err
}

// Judge gives one verdict for each body. A rule's own failure is its verdict's Error; the error is for the
// end of ctx, or a process that cannot start.
func (e *Engine) Judge(ctx context.Context, bodies []string, set *facts.Set) ([]facts.Verdict, error) {
	verdicts := make([]facts.Verdict, 0, len(bodies))
	for len(verdicts) < len(bodies) {
		err := e.pool.Hold(ctx, func(ctx context.Context, child *isolate.Child) error {
			d := driver{child: child, limits: e.limits, set: set, loaded: map[factKind]bool{}}
			defer d.unloadFacts(ctx)
			for _, body := range bodies[len(verdicts):] {
				verdict, err := d.judge(ctx, body)
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if err != nil {
					verdict = facts.Verdict{Error: err.Error()}
				}
				verdicts = append(verdicts, verdict)
				if child.Spent() {
					break
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}
