package rule

import (
	"context"

	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// Check returns the diagnostics that saving a body would give it, and records nothing.
func (c *Commands) Check(ctx context.Context, engine, body string) ([]facts.Diagnostic, error) {
	engine, err := readEngine(engine)
	if err != nil {
		return nil, err
	}
	if err := c.checkSize(body); err != nil {
		return nil, err
	}
	checked, err := c.checker.Check(ctx, engine, body)
	return checked.Diagnostics, err
}

func readEngine(typed string) (string, error) {
	return input.Enum("engine", typed, rules.YAML, rules.Hy, rules.Prolog, rules.YARA)
}

func (c *Commands) checkSize(body string) error {
	if len(body) > int(c.bodyBytes) {
		return fault.Invalid("body is larger than the limit of %s (--max-rule-size)", c.bodyBytes)
	}
	return nil
}
