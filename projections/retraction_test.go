package projections_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

// wasForetoldAt compares the preview of the newest retraction, at the sequence before it, with what it has done.
func (w *randomWork) wasForetoldAt(sequence int64) {
	now := pick(w.dice, w.ingests...).time.Add(24 * time.Hour)
	before, after := queries.AsOf(w.Context(), queries.Moment{Sequence: sequence, Time: now}), w.moment(now)
	made := w.model.retractions[len(w.model.retractions)-1]
	sourceID, ingestID := cmp.Or(made.source, &plainSource{}).id, cmp.Or(made.ingest, &plainIngest{}).id
	got, _, err := w.queries.PreviewRetraction(before, w.user(), sourceID, ingestID)
	if err != nil {
		if fault.KindOf(err) != fault.KindConflict {
			w.Fatal(err)
		}
		return // it was retracted already
	}

	var want queries.RetractionPreview
	for n := range plainObjects {
		if !w.model.object(n).arrived {
			continue
		}
		was, is := must(w.queries.Object(before, w.user(), plainID(n))), must(w.queries.Object(after, w.user(), plainID(n)))
		if is.Retracted && !was.Retracted {
			want.ObjectsRetracted++
		} else if !is.Retracted && string(is.Body) != string(was.Body) {
			want.ObjectsReverted++
		}
	}
	wasLive, isLive := w.liveValues(before), w.liveValues(after)
	want.Lost, want.Regained = without(wasLive, isLive), without(isLive, wasLive)
	want.Objects, want.ValuesLost, want.ValuesRegained = got.Objects, len(want.Lost), len(want.Regained)
	w.same("the impact", []string{fmt.Sprintf("%+v", got)}, []string{fmt.Sprintf("%+v", want)})
}

func (w *randomWork) liveValues(ctx context.Context) (live []string) {
	var values []value.Value
	for n := range plainObjects {
		for variant := range plainVariants {
			values = append(values, value.Parse(plainDomain(n, variant)))
		}
	}
	for i, answer := range must(w.queries.Lookup(ctx, w.tenant, values)) {
		if answer.Live {
			live = append(live, values[i].Text)
		}
	}
	return sorted(live)
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(text string) bool { return slices.Contains(some, text) })
}
