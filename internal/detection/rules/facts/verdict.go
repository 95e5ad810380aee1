package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/platform/truncate"
)

const (
	// MaxIDs is the most ids that a detail or a verdict lists.
	MaxIDs = 1000
	// MaxDiagnostics is the most that are reported for one rule.
	MaxDiagnostics = 50
	// maxDetails bounds a rule that asks in a loop.
	maxDetails = 200
)

// Diagnostic is why a rule cannot run. Lines count from 1.
type Diagnostic struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// SortDiagnostics returns them in the order of their lines, without adjacent repeats, and cut at [MaxDiagnostics].
func SortDiagnostics(diagnostics []Diagnostic) []Diagnostic {
	slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int { return a.Line - b.Line })
	diagnostics = slices.Compact(diagnostics)
	return diagnostics[:min(len(diagnostics), MaxDiagnostics)]
}

// JoinDiagnostics puts them on one line.
func JoinDiagnostics(diagnostics []Diagnostic) string {
	lines := make([]string, len(diagnostics))
	for i, d := range diagnostics {
		lines[i] = fmt.Sprintf("line %d: %s", d.Line, d.Message)
	}
	return strings.Join(lines, "; ")
}

// Detail is one condition of a rule, and what it found.
type Detail struct {
	Condition string   `json:"condition"`
	Matched   bool     `json:"matched"`
	ObjectIDs []string `json:"object_ids"`
	Message   string   `json:"message"`
}

// Verdict is a rule's answer on one set.
type Verdict struct {
	Matched bool     `json:"matched"`
	Details []Detail `json:"details"`
	// ObjectIDs are those behind a match, made by [IDs]. On a miss there are none.
	ObjectIDs []string `json:"object_ids"`
	// Error is why there is no answer, as a sentence for the rule's author.
	Error string `json:"-"`
}

// IDs returns a list of ids as a verdict gives it: sorted, without repeats, and cut at [MaxIDs].
func IDs(ids []string) []string {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	return ids[:min(len(ids), MaxIDs)]
}

// Trace answers one rule's predicates on one set, and keeps the answers as its details.
type Trace struct {
	Set *Set

	details    []Detail
	asked      map[string]Detail
	matchedIDs []string
}

// Ask answers a predicate. Numbers are given as text. The error is that of [Check].
func (t *Trace) Ask(name string, args ...string) (Detail, error) {
	condition := name + "(" + strings.Join(args, ", ") + ")"
	if detail, again := t.asked[condition]; again {
		return detail, nil
	}
	test, err := prepare(name, args)
	if err != nil {
		return Detail{}, err
	}
	found := test(t.Set)
	detail := Detail{
		Condition: truncate.Runes(condition, 300), Matched: found.holds, ObjectIDs: IDs(found.ids), Message: found.message,
	}
	if found.holds {
		t.matchedIDs = IDs(append(t.matchedIDs, detail.ObjectIDs...))
	}
	if len(t.details) < maxDetails {
		if t.asked == nil {
			t.asked = map[string]Detail{}
		}
		t.details, t.asked[condition] = append(t.details, detail), detail
	}
	return detail, nil
}

// Forget drops the objects of the predicates that held, for an engine that knows which of them count.
func (t *Trace) Forget() { t.matchedIDs = nil }

// Verdict ends the trace with the rule's own answer. The objects behind a match are those
// among answers that are ids of the set, or if there are none, those of the predicates that held.
func (t *Trace) Verdict(matched bool, answers []string) Verdict {
	whole := Detail{Condition: "match", Matched: matched, Message: "the rule does not match"}
	if matched {
		whole.Message = "the rule matches"
		whole.ObjectIDs = IDs(slices.DeleteFunc(slices.Clone(answers), func(id string) bool { return t.Set.ByID(id) == nil }))
		if len(whole.ObjectIDs) == 0 {
			whole.ObjectIDs = t.matchedIDs
		}
	}
	return Verdict{Matched: matched, Details: append(t.details, whole), ObjectIDs: whole.ObjectIDs}
}
