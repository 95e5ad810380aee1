package sample

import (
	"context"
	"errors"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/storage/blob"
)

// Erasures tells which analyses are erased. One erasure covers many samples, so it is on the stream of none.
// A command that an erasure overtakes does no harm: the erasure's job takes what it adds to an erased analysis.
type Erasures interface {
	ErasedAnalyses(ctx context.Context, ids ...string) ([]string, error)
}

func (c *Commands) erasedAmong(ctx context.Context, ids ...string) ([]string, error) {
	if c.Erasures == nil || len(ids) == 0 {
		return nil, nil
	}
	return c.Erasures.ErasedAnalyses(ctx, ids...)
}

func (c *Commands) refuseErased(ctx context.Context, id string) error {
	erased, err := c.erasedAmong(ctx, id)
	if len(erased) > 0 {
		return analysis.ErrErased
	}
	return err
}

// explainJustErased is for bytes that were stored a moment ago. Until an event names them, an erasure of the same bytes may take them.
func explainJustErased(err error) error {
	if errors.Is(err, blob.ErrNotFound) {
		return fault.Unavailable(err, "the same bytes were being erased; try again")
	}
	return err
}
