// Package hy runs detection rules written in a subset of Hy, by compiling them to Starlark.
//
// Compiling never runs a rule. A rule sees its set of objects and nothing else, cannot change them, and
// keeps nothing from one set to the next. Loops, recursion and the size of one value are bounded here;
// total memory, and time spent within one builtin, are for the process that calls to bound.
package hy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/custody/custody/internal/detection/rules/facts"
)

const (
	// entryFunction is the function that a rule must define.
	entryFunction = "match"
	// ruleFile tells the rule's frames from those of the prelude.
	ruleFile = "rule"
)

// Program is a compiled rule. It is safe for concurrent use.
type Program struct {
	code *starlark.Program
	// lines has the Hy line of each line of the Starlark.
	lines []int
}

func dialect() *syntax.FileOptions {
	return &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}
}

// Compile returns the program, or else why there is none, in the order of the body's lines.
func Compile(body string) (*Program, []facts.Diagnostic) {
	forms, problems := read(body)
	if problems != nil {
		return nil, problems
	}
	c := &compiler{}
	c.enterScope(true)
	c.body(forms)
	for _, check := range c.deferredChecks {
		check()
	}
	if _, defined := c.scope.find(entryFunction); !defined && !slices.ContainsFunc(forms, definesEntry) {
		c.fail(form{line: 1}, "the rule does not define match: write (defn match [inv] …)")
	}
	if c.problems != nil {
		return nil, facts.SortDiagnostics(c.problems)
	}
	p := &Program{lines: c.lines}
	var err error
	if _, p.code, err = starlark.SourceProgramOptions(dialect(), ruleFile, c.source.String(), runtime().Has); err != nil {
		return nil, []facts.Diagnostic{p.diagnose(err)}
	}
	return p, nil
}

// definesEntry is true also of a definition that is malformed, and so has a diagnostic of its own.
func definesEntry(f form) bool {
	return f.calls("defn") && len(f.items) > 1 && f.items[1].is(symbol, entryFunction)
}

// diagnose passes on what only Starlark checks, such as a repeated parameter.
func (p *Program) diagnose(err error) facts.Diagnostic {
	problem := syntax.Error{Msg: err.Error()}
	if unresolved, ok := errors.AsType[resolve.ErrorList](err); ok {
		problem = syntax.Error(unresolved[0])
	} else if malformed, ok := errors.AsType[syntax.Error](err); ok {
		problem = malformed
	}
	return facts.Diagnostic{Line: p.line(problem.Pos), Message: unmangle(problem.Msg)}
}

func (p *Program) line(at syntax.Position) int {
	return p.lines[min(max(int(at.Line), 1), len(p.lines))-1]
}

// Judge runs the rule on a set. An error is a sentence for the rule's author.
func (p *Program) Judge(set *facts.Set, limit time.Duration) (facts.Verdict, error) {
	trace, thread := &facts.Trace{Set: set}, &starlark.Thread{}
	thread.SetLocal(traceKey, trace)
	timer := time.AfterFunc(limit, func() { thread.Cancel(fmt.Sprintf("the rule ran past the time limit of %v", limit)) })
	defer timer.Stop()

	answer, err := p.run(thread, set)
	if err != nil {
		return facts.Verdict{}, p.explain(err)
	}
	return trace.Verdict(bool(answer.Truth()), idsIn(answer)), nil
}

func (p *Program) run(thread *starlark.Thread, set *facts.Set) (starlark.Value, error) {
	globals, err := p.code.Init(thread, runtime())
	if err != nil {
		return nil, err
	}
	match, ok := globals[entryFunction].(*starlark.Function)
	if !ok {
		return nil, errors.New("match is not a function: write (defn match [inv] …)")
	}
	answer, err := starlark.Call(thread, match, starlark.Tuple{investigation{set}}[:min(match.NumParams(), 1)], nil)
	if _, uncalled := answer.(starlark.Callable); uncalled {
		return nil, fmt.Errorf("line %d: match returns a function without calling it", p.line(match.Position()))
	}
	return answer, err
}

func (p *Program) explain(err error) error {
	failure, ok := errors.AsType[*starlark.EvalError](err)
	if !ok {
		return err
	}
	message := unmangle(strings.TrimPrefix(strings.TrimPrefix(failure.Msg, "Starlark computation cancelled: "), "fail: "))
	for _, frame := range slices.Backward(failure.CallStack) {
		if frame.Pos.Filename() == ruleFile {
			return fmt.Errorf("line %d: %.300s", p.line(frame.Pos), message)
		}
	}
	return fmt.Errorf("%.300s", message)
}

// idsIn reads the ids in what match returned: an object, an id, or a collection of them.
func idsIn(answer starlark.Value) (ids []string) {
	if id, ok := idOf(answer); ok {
		return []string{id}
	}
	if collection, ok := answer.(starlark.Iterable); ok && answer.Type() != "range" {
		for item := range starlark.Elements(collection) {
			if id, ok := idOf(item); ok {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func idOf(v starlark.Value) (string, bool) {
	if mapping, ok := v.(starlark.Mapping); ok {
		v, _, _ = mapping.Get(starlark.String("id"))
	}
	return starlark.AsString(v)
}
