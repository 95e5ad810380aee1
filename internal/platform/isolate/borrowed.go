package isolate

import (
	"context"
	"errors"
)

// Child is a confined process, for as long as Pool.Hold lends it.
type Child struct {
	process *process
	limits  Limits
}

// Ask returns the child's answer. A fault, or the end of ctx, ends the child.
func (c *Child) Ask(ctx context.Context, request Request) ([]byte, error) {
	answer, err := c.process.ask(ctx, request, c.limits)
	if err != nil {
		return nil, err
	}
	if answer.kind == kindError {
		return nil, errors.New(string(answer.body))
	}
	return answer.body, nil
}

// Spent reports whether the child has ended, or is too near its limit of processor time to be given new work.
func (c *Child) Spent() bool { return !c.process.alive() || c.process.busyTime >= maxBusyTime }

// End kills a child that is not fit for further work.
func (c *Child) End() { c.process.stop() }
