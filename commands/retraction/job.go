package retraction

import (
	"context"
	"fmt"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
)

// place is the resume state of the job: the steps that it has made, and the last sequence that they cover.
type place struct {
	Steps int   `json:"steps"`
	After int64 `json:"after"`
}

// Job carries a retraction, or its undoing, through to the objects. No route cancels it, which would leave half of each.
func (c *Commands) Job() runner.Kind {
	return runner.NewKindOfEither(events.KindRetraction,
		func(ctx context.Context, j *runner.Job, made events.RetractionMade) (runner.Done, error) {
			return runner.Done{}, c.apply(ctx, j, made.RetractionID)
		},
		func(ctx context.Context, j *runner.Job, undone events.RetractionUndone) (runner.Done, error) {
			return runner.Done{}, c.apply(ctx, j, undone.RetractionID)
		})
}

// apply need not look again for what arrives meanwhile: that is judged as it is projected.
func (c *Commands) apply(ctx context.Context, j *runner.Job, id string) error {
	var at place
	if err := j.Resumed(&at); err != nil {
		return err
	}
	steps, err := c.tables.RetractionSteps(ctx, id, at.After)
	if err != nil {
		return err
	}
	total := at.Steps + len(steps)
	for _, step := range steps {
		at = place{Steps: at.Steps + 1, After: step.Last}
		err := j.Step(ctx, runner.Step{
			Output: []events.Event{step}, Resume: at,
			Progress: float64(at.Steps) / float64(total), Message: fmt.Sprintf("step %d of %d", at.Steps, total),
		})
		if err != nil {
			return err
		}
	}
	return nil
}
