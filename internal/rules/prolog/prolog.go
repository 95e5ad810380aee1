// Package prolog runs detection rules on SWI-Prolog.
package prolog

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/custody/custody/internal/rules/facts"
)

// ErrMissing says that SWI-Prolog is not installed.
var ErrMissing = errors.New("prolog rules need SWI-Prolog, and swipl is not installed: install the package swi-prolog-core")

// Options bound each rule.
type Options struct {
	Time   time.Duration
	Memory int64
	Slots  int
	Logger *slog.Logger
}

// Engine checks and runs rules.
type Engine struct{}

// New starts no process.
func New(Options) (*Engine, error) { return &Engine{}, nil }

// Close ends every process.
func (e *Engine) Close() {}

// Check says why a body cannot run.
func (e *Engine) Check(context.Context, string) ([]facts.Diagnostic, error) { return nil, ErrMissing }

// Judge gives one verdict for each body.
func (e *Engine) Judge(context.Context, []string, *facts.Set) ([]facts.Verdict, error) {
	return nil, ErrMissing
}
