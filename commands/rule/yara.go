package rule

import (
	"context"

	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/yara"
)

// WithYARA adds the YARA engine, which is nil if it is not installed, to a checker of the others.
func WithYARA(others Checker, engine *yara.Engine) Checker { return yaraChecker{others, engine} }

type yaraChecker struct {
	others Checker
	engine *yara.Engine
}

func (c yaraChecker) Check(ctx context.Context, engine, body string) (checked rules.Checked, _ error) {
	switch {
	case engine != rules.YARA:
		return c.others.Check(ctx, engine, body)
	case c.engine == nil:
		return checked, fault.Invalid("engine: %v", yara.ErrMissing)
	}
	diagnostics, err := c.engine.Check(ctx, body)
	for _, d := range diagnostics[:min(len(diagnostics), facts.MaxDiagnostics)] {
		checked.Diagnostics = append(checked.Diagnostics, facts.Diagnostic{Line: d.Line, Message: d.Message})
	}
	return checked, err
}
