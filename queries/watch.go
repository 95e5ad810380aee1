package queries

import (
	"context"

	"github.com/custody/custody/internal/detection/watch"
	"github.com/custody/custody/internal/intel/value"
)

// Watch returns what matches records against the values that were live when the event with this sequence was appended.
func (q *Queries) Watch(ctx context.Context, tenant string, sequence int64) (*watch.Set, watch.Judge, error) {
	panic("unwritten")
}

// LiveIndicators returns, for each value that was seen, the live values that cover it. With a tenant it is a [watch.Judge].
func (q *Queries) LiveIndicators(ctx context.Context, tenant string, seen []value.Value) ([][]watch.Indicator, error) {
	panic("unwritten")
}
