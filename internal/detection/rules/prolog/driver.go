package prolog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/platform/isolate"
	"github.com/custody/custody/internal/platform/truncate"
)

const (
	// A rule gets more inferences for a larger set, so that one which visits every object works on any.
	baseInferences      = 10_000_000
	inferencesPerObject = 500
)

var errProtocol = errors.New("the rule broke off a call of a predicate")

// driver is our side of the exchange that driver.pl describes. After an error, either the process is ready
// for another rule or it has ended.
type driver struct {
	child  *isolate.Child
	limits isolate.Limits
	set    *facts.Set
	loaded map[factKind]bool
}

// predicateClauses lists the predicates for the driver.
func predicateClauses() string {
	var clauses strings.Builder
	for _, p := range facts.Names() {
		for arity := p.Min; arity <= p.Max; arity++ {
			fmt.Fprintf(&clauses, "predicate(%s/%d).\n", p.Name, arity)
		}
	}
	return clauses.String()
}

// ask returns rows that are not empty.
func (d *driver) ask(ctx context.Context, request []byte) (rows [][]string, err error) {
	answer, err := d.child.Ask(ctx, isolate.Request{Body: request})
	isEmpty := func(row []string) bool { return len(row) == 0 }
	if err == nil && (json.Unmarshal(answer, &rows) != nil || slices.ContainsFunc(rows, isEmpty)) {
		err = errProtocol
	}
	if err != nil {
		return nil, d.endChild(err)
	}
	return rows, nil
}

func (d *driver) endChild(why error) error {
	d.child.End()
	return why
}

// read has the driver hold a rule, which must then be run or dropped.
func (d *driver) read(ctx context.Context, body string) (diagnostics []facts.Diagnostic, needs []factKind, err error) {
	rows, err := d.ask(ctx, appendTerm(nil, "rule", body))
	for _, row := range rows {
		switch {
		case row[0] == "needs" && len(row) == 2:
			needs = append(needs, factKind{fact: row[1]})
		case row[0] == "needs":
			for _, key := range row[min(2, len(row)):] {
				needs = append(needs, factKind{fact: row[1], key: key})
			}
		case row[0] == "diagnostic" && len(row) == 3:
			diagnostics = append(diagnostics, diagnostic(row[1], row[2]))
		case row[0] == "call" && len(row) > 2:
			if err := facts.Check(row[2], row[3:]...); err != nil {
				diagnostics = append(diagnostics, diagnostic(row[1], err.Error()))
			}
		default:
			return nil, nil, d.endChild(errProtocol)
		}
	}
	return facts.SortDiagnostics(diagnostics), needs, err
}

func diagnostic(line, message string) facts.Diagnostic {
	n, _ := strconv.Atoi(line) // what is no number is put on the first line
	return facts.Diagnostic{Line: max(n, 1), Message: truncate.Runes(message, 400)}
}

func (d *driver) drop(ctx context.Context) error {
	_, err := d.ask(ctx, []byte("drop"))
	return err
}

func (d *driver) check(ctx context.Context, body string) ([]facts.Diagnostic, error) {
	diagnostics, _, err := d.read(ctx, body)
	if err != nil {
		return nil, err
	}
	return diagnostics, d.drop(ctx)
}

func (d *driver) judge(ctx context.Context, body string) (facts.Verdict, error) {
	diagnostics, needs, err := d.read(ctx, body)
	if err != nil {
		return facts.Verdict{}, fmt.Errorf("the rule cannot be checked: %w", err)
	}
	if len(diagnostics) > 0 {
		return facts.Verdict{Error: facts.JoinDiagnostics(diagnostics)}, d.drop(ctx)
	}
	for _, n := range needs {
		if err := d.load(ctx, n); err != nil {
			return facts.Verdict{}, fmt.Errorf("the %s facts cannot be loaded: %w", n.fact, err)
		}
	}
	return d.run(ctx)
}

// run answers the rule's predicates until it has an outcome. One deadline covers them all.
func (d *driver) run(ctx context.Context) (facts.Verdict, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, d.limits.Time, fmt.Errorf("%w (%s)", isolate.ErrTime, d.limits.Time))
	defer cancel()
	inferences := baseInferences + inferencesPerObject*len(d.set.Objects())
	trace := facts.Trace{Set: d.set}
	for request := appendTerm(nil, "run", number(strconv.Itoa(inferences))); ; {
		rows, err := d.ask(ctx, request)
		if err != nil {
			return facts.Verdict{}, err
		}
		if len(rows) != 1 {
			return facts.Verdict{}, d.endChild(errProtocol)
		}
		switch kind, fields := rows[0][0], rows[0][1:]; {
		case kind == "ask" && len(fields) > 0:
			request = answer(&trace, fields[0], fields[1:])
		case kind == "matched" || kind == "missed":
			return trace.Verdict(kind == "matched", fields), nil
		case kind == "raised":
			return facts.Verdict{Error: "the rule raised an exception: " + strings.Join(fields, " ")}, nil
		default:
			return facts.Verdict{}, d.endChild(d.limitError(kind, inferences))
		}
	}
}

func answer(trace *facts.Trace, predicate string, args []string) []byte {
	detail, err := trace.Ask(predicate, args...)
	if err != nil {
		return appendTerm(nil, "refused", err.Error())
	}
	return strconv.AppendBool(nil, detail.Matched)
}

func (d *driver) limitError(limit string, inferences int) error {
	switch limit {
	case "inferences":
		return fmt.Errorf("inference limit exceeded (%d inferences)", inferences)
	case "stack":
		return fmt.Errorf("%w (%d MiB of stack)", isolate.ErrMemory, stackLimit(d.limits)>>20)
	case "memory":
		return fmt.Errorf("%w (%d MiB)", isolate.ErrMemory, d.limits.Memory>>20)
	}
	return errProtocol
}

// unloadFacts leaves the process without the set's facts.
func (d *driver) unloadFacts(ctx context.Context) {
	if len(d.loaded) > 0 && !d.child.Spent() {
		_, _ = d.ask(ctx, []byte("forget")) // a failure ends the process, which serves as well
	}
}
