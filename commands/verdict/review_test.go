package verdict

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/samples/analysis"
)

// failingTables name one analysis in the first window, and cannot read it.
type failingTables struct {
	Tables
	after []int64
	asked []string
}

func (f *failingTables) VerdictsToReview(_ context.Context, _ string, w kept.Window) ([]string, error) {
	if f.after = append(f.after, w.After.Sequence); w.After.Sequence == 0 {
		return []string{"lost"}, nil
	}
	return nil, nil
}

func (f *failingTables) Cases(_ context.Context, _ string, ids []string) ([]analysis.Case, error) {
	f.asked = append(f.asked, ids...)
	return nil, errors.New("it cannot be read")
}

func TestAReviewThatFailsIsRepeatedWithoutItsWindow(t *testing.T) {
	tables := &failingTables{}
	c, reviewed := Commands{Tables: tables}, progress{}
	for sequence := range int64(3) {
		var err error
		if reviewed, err = c.reviewUpTo(t.Context(), "tenant", reviewed, kept.Point{Sequence: sequence + 1}); err == nil {
			t.Error("the failure was not reported")
		}
	}
	if !slices.Equal(tables.after, []int64{0, 1, 2}) || !slices.Equal(tables.asked, []string{"lost", "lost", "lost"}) {
		t.Errorf("the windows began after %v, and %q were read", tables.after, tables.asked)
	}
}
