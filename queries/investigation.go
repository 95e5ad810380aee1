package queries

import (
	"context"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// listedIDs is where an investigation's lists of ids are cut.
const listedIDs = 1000

// InvestigationSummary is an investigation without its lists.
type InvestigationSummary struct {
	ID, Tenant, Title, Description, Status, OwnerID string
	Members, CampaignIDs                            []string
	EvidenceCount, Revision                         int64
	CreatedAt, UpdatedAt                            time.Time
}

const investigationColumns = `i.id, i.tenant, i.title, i.description, i.status, i.owner, i.members, i.campaign_ids,
	(SELECT coalesce(sum(n), 0)::bigint FROM evidence_count WHERE investigation = i.id), i.revision, i.created_at, i.updated_at`

// Investigation is the whole record. Its lists are oldest first, and those of ids are cut.
type Investigation struct {
	InvestigationSummary
	Hypotheses              []Hypothesis
	Notes                   []Note
	Indicators, Observables []string
}

// InvestigationFilter narrows the list. Text is looked for in the title and the description, in any letter case.
type InvestigationFilter struct{ Status, Text string }

// Investigations lists those that the caller may read, newest first.
func (q *Queries) Investigations(ctx context.Context, by auth.Principal, only InvestigationFilter, p Paging) (Page[InvestigationSummary], error) {
	var f filter
	readableBy(&f, by)
	if only.Status != "" {
		f.and("i.status = ?", only.Status)
	}
	if typed := strings.ToLower(strings.TrimSpace(only.Text)); typed != "" {
		// A title may hold a value in either form.
		f.and(holds("i.lower_title || E'\\n' || i.lower_description", "?"), []string{typed, value.Refang(typed)})
	}
	return read(ctx, q, by.Tenant, func(v view) (Page[InvestigationSummary], error) {
		return list[InvestigationSummary](ctx, v, investigationColumns, "investigation i", f, "i.sequence DESC", p)
	})
}

// Investigation returns one that the caller may read.
func (q *Queries) Investigation(ctx context.Context, by auth.Principal, id string) (Investigation, error) {
	return read(ctx, q, by.Tenant, func(v view) (i Investigation, err error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return i, err
		}
		i.InvestigationSummary, err = one[InvestigationSummary](ctx, v, "investigation",
			"SELECT "+investigationColumns+" FROM investigation i WHERE i.id = $1", id)
		if err != nil {
			return i, err
		}
		if i.Hypotheses, err = v.hypotheses(ctx, id); err != nil {
			return i, err
		}
		if i.Notes, err = v.notes(ctx, id); err != nil || i.EvidenceCount == 0 {
			return i, err
		}
		filed, err := v.evidencePartitions(ctx, id)
		if err != nil {
			return i, err
		}
		if i.Indicators, err = v.firstIDs(ctx, filed.only(func(s evidencePartition) bool { return s.Type == "indicator" })); err != nil {
			return i, err
		}
		i.Observables, err = v.firstIDs(ctx, filed.only(func(s evidencePartition) bool { return s.Type != "indicator" }))
		return i, err
	})
}

func (v view) firstIDs(ctx context.Context, filed evidencePartitions) ([]string, error) {
	if filed.total() == 0 {
		return nil, nil
	}
	rows, args := filed.merged("id", oldestFirst)
	sql := "SELECT id FROM " + rows + " e ORDER BY " + oldestFirst + " LIMIT " + args.add(listedIDs)
	return column[string](ctx, v, sql, args...)
}

// readableBy limits the investigations under the alias i to those that the caller may read.
func readableBy(f *filter, by auth.Principal) {
	f.and("i.tenant = ?", by.Tenant)
	switch {
	case by.Can(auth.InvestigationReadAny):
	case by.Can(auth.InvestigationReadOwn):
		f.and("i.owner = ? OR ? = ANY (i.members)", by.ID, by.ID)
	default:
		f.and("false")
	}
}

// mayRead refuses a caller who may not read the investigation. Another tenant's does not exist.
func (v view) mayRead(ctx context.Context, by auth.Principal, id string) error {
	var f filter
	readableBy(&f, by)
	args := arguments(f.args)
	sql := "SELECT EXISTS (SELECT" + f.where() + ") FROM investigation i WHERE i.id = " + args.add(id) + " AND i.tenant = " + args.add(by.Tenant)
	readable, err := column[bool](ctx, v, sql, args...)
	switch {
	case err != nil:
		return err
	case len(readable) == 0:
		return fault.NotFound("no such investigation")
	case !readable[0]:
		return fault.Forbidden("reading an investigation that is not your own needs the permission %s", auth.InvestigationReadAny)
	}
	return nil
}
