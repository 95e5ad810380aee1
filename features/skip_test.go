package features

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/cucumber/godog"
)

// skipper makes a skip end its step, as Go's does and godog's does not, and keeps the reason.
type skipper struct {
	godog.TestingT
	reason *string
}

func (s skipper) Skip(args ...any) { s.Skipf("%s", fmt.Sprint(args...)) }

func (s skipper) Skipf(format string, args ...any) {
	*s.reason = fmt.Sprintf(format, args...)
	s.SkipNow()
}

// skips are the skipped scenarios of one feature. To go test, godog reports them as passed.
type skips []skip

type skip struct{ scenario, reason string }

func (all *skips) watch(sc scenarioContext, w *world) {
	var name string
	sc.Before(func(ctx context.Context, scenario *godog.Scenario) (context.Context, error) {
		name = scenario.Name
		return ctx, nil
	})
	var noted bool
	sc.StepContext().After(func(ctx context.Context, _ *godog.Step, _ godog.StepResultStatus, err error) (context.Context, error) {
		if errors.Is(err, godog.ErrSkip) && !noted {
			noted = true
			*all = append(*all, skip{name, w.skipReason})
		}
		return ctx, nil
	})
}

// report gives each a subtest that really skips.
func (all *skips) report(t *testing.T) {
	for _, s := range *all {
		t.Run(s.scenario+" (skipped)", func(t *testing.T) { t.Skip(s.reason) })
	}
}
