package yara

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// cachedTenants is how many tenants' rules stay compiled.
	cachedTenants = 64
	// The search for a rule at fault gives each try a part of the engine's time, and takes a multiple of it in all.
	triesPerLimit   = 5
	limitsPerSearch = 2
)

// Rule is one version of a tenant's rule.
type Rule struct {
	ID         string
	Version    int
	Name, Body string
}

// Library knows which rules are at work.
type Library interface {
	// RulesChangedAt returns a number that grows whenever a rule of the tenant starts or stops work.
	RulesChangedAt(ctx context.Context, tenant string) (int64, error)
	ActiveYARARules(ctx context.Context, tenant string) ([]Rule, error)
}

// Active scans with the rules that a tenant has at work, and compiles them when they change. It is safe for concurrent use.
type Active struct {
	engine  *Engine
	library Library
	tenants *lru.Cache[string, *tenantRules]
}

type tenantRules struct {
	sync.Mutex
	changedAt int64
	rules     []Rule
	// scanner is nil until the rules have been compiled.
	scanner *Scanner
}

// Outcome is what a tenant's rules made of a file.
type Outcome struct {
	Matches []Match
	// Matched has the rules that gave them.
	Matched []Rule
	// Failures has a sentence for the rules that gave no verdict.
	Failures []string
}

// NewActive compiles nothing yet.
func NewActive(engine *Engine, library Library) (*Active, error) {
	tenants, err := lru.New[string, *tenantRules](cachedTenants)
	return &Active{engine: engine, library: library, tenants: tenants}, err
}

// Scan matches a file as [Scanner.Scan] does. A rule that meets a limit fails alone, and is no error.
func (a *Active) Scan(ctx context.Context, tenant, path, filename string) (out Outcome, err error) {
	rules, scanner, err := a.current(ctx, tenant)
	if len(rules) == 0 {
		return out, err
	}
	file := File{Path: path, Name: filename}
	if err == nil {
		err = out.add(ctx, scanner, rules, file)
	}
	if _, ofRule := a.engine.Explain(err); !ofRule {
		return out, err
	}
	searching, cancel := context.WithTimeout(ctx, limitsPerSearch*a.engine.time+time.Second)
	defer cancel()
	if err = a.bisect(searching, rules, file, err, &out); errors.Is(err, context.DeadlineExceeded) {
		out.Failures = append(out.Failures, "the active rules met a limit, and the time ran out before each had been tried")
		err = ctx.Err()
	}
	return out, err
}

// current returns the rules also if they do not compile.
func (a *Active) current(ctx context.Context, tenant string) ([]Rule, *Scanner, error) {
	changedAt, err := a.library.RulesChangedAt(ctx, tenant)
	if err != nil || changedAt == 0 {
		return nil, nil, err
	}
	t, known := a.tenants.Get(tenant)
	if !known {
		t = &tenantRules{}
		if first, raced, _ := a.tenants.PeekOrAdd(tenant, t); raced {
			t = first
		}
	}
	t.Lock()
	defer t.Unlock()
	if t.changedAt < changedAt {
		rules, err := a.library.ActiveYARARules(ctx, tenant)
		if err != nil {
			return nil, nil, err
		}
		if t.changedAt = changedAt; !slices.Equal(rules, t.rules) {
			t.rules, t.scanner = rules, nil
		}
	}
	if t.scanner == nil && len(t.rules) > 0 {
		// Others wait for this, so it goes on if its own caller gives up.
		t.scanner, err = a.engine.Compile(context.WithoutCancel(ctx), bodiesOf(t.rules)...)
	}
	return t.rules, t.scanner, err
}

// bisect tries each half of a group that has failed, until the rule at fault stands alone.
func (a *Active) bisect(ctx context.Context, rules []Rule, file File, failed error, out *Outcome) error {
	cause, ofRule := a.engine.Explain(failed)
	switch {
	case !ofRule:
		return failed
	case len(rules) == 1:
		out.Failures = append(out.Failures, fmt.Sprintf("the rule %.100q gave no verdict: %s", rules[0].Name, cause))
		return nil
	}
	halves := [2][]Rule{rules[:len(rules)/2], rules[len(rules)/2:]}
	var faults [2]error
	for i, half := range halves {
		var scanner *Scanner
		if scanner, faults[i] = a.engine.Compile(ctx, bodiesOf(half)...); faults[i] == nil {
			scanner.engine.time = max(a.engine.time/triesPerLimit, min(a.engine.time, time.Second))
			faults[i] = out.add(ctx, scanner, half, file)
		}
	}
	return errors.Join(a.bisect(ctx, halves[0], file, faults[0], out), a.bisect(ctx, halves[1], file, faults[1], out))
}

func (o *Outcome) add(ctx context.Context, scanner *Scanner, rules []Rule, file File) error {
	matches, sources, err := scanner.scan(ctx, file.Path, file.Name)
	o.Matches = append(o.Matches, matches...)
	for _, source := range sources {
		if source < len(rules) && len(o.Matched) < maxMatches {
			o.Matched = append(o.Matched, rules[source])
		}
	}
	return err
}

func bodiesOf(rules []Rule) []string {
	bodies := make([]string, len(rules))
	for i, rule := range rules {
		bodies[i] = rule.Body
	}
	return bodies
}
