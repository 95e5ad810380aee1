package rule

import (
	"context"
	"fmt"
	"path"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/severity"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/truncate"
)

// save brings one rule up to its file. What is wrong with that rule alone is the file's problem, and no error.
func (i *importing) save(ctx context.Context, f *ruleFile) error {
	id, err := i.ruleID(ctx, f)
	if err != nil {
		return err
	}
	f.saved, err = i.folds.Decide(ctx, i.job.Requester(), events.RuleStream(id), func(r Rule) ([]events.Event, error) {
		r.ID = id
		return i.decide(ctx, r, f)
	})
	if kind := fault.KindOf(err); err != nil && kind != fault.KindInternal && kind != fault.KindUnavailable {
		f.fail(0, fault.Message(err))
		return nil
	}
	return err
}

// ruleID derives the id from the identity, so that two imports at once make one rule.
// A rule that was deleted comes back under the next id of a series.
func (i *importing) ruleID(ctx context.Context, f *ruleFile) (string, error) {
	for n := 0; ; n++ {
		id := commands.DerivedID(i.job.Request.Tenant+":"+f.identity(), fmt.Sprint("imported rule ", n))
		r, err := i.folds.Load(ctx, events.RuleStream(id))
		if byHand, found := i.byHand[f.sigmaID()]; err == nil && r.ID == "" && found {
			return byHand, nil
		}
		if err != nil || !r.deleted {
			return id, err
		}
	}
}

func (i *importing) decide(ctx context.Context, r Rule, f *ruleFile) (batch []events.Event, _ error) {
	next := r.RuleVersion
	switch {
	case r.deleted:
		return nil, fault.Conflict("its rule was deleted during the import")
	case r.Version == 0:
		name := truncate.Runes(path.Base(f.path), maxName)
		next = events.RuleVersion{Name: name, Engine: f.engine, Body: f.body, Severity: severity.Default}
		next = compiled(described(next, f.checked.Header), f.checked)
		batch = append(batch, events.RuleCreated{RuleID: r.ID, RuleVersion: next})
	case r.Body == f.body && len(r.Diagnostics) == 0:
	case i.request.OnlyOwn && r.OwnerID != i.job.Request.Actor.ID:
		return nil, fault.Forbidden("its rule is someone else's, and changing it needs the permission rule.update.any")
	default:
		news, err := i.newInHeader(ctx, r.RuleVersion, f.body, f.checked.Header)
		if err != nil {
			return nil, err
		}
		next.Engine, next.Body = f.engine, f.body
		next = compiled(described(next, news), f.checked)
		batch = append(batch, events.RuleUpdated{RuleID: r.ID, RuleVersion: next, Changes: differences(r.RuleVersion, next)})
	}
	// An import undoes neither a disabling, nor a return to an earlier version.
	if i.request.Promote && !r.disabled && next.Version > r.newestPromoted {
		batch = append(batch, events.RulePromoted{RuleID: r.ID, Version: next.Version})
	}
	return batch, nil
}
