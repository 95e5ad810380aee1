package queries

import (
	"context"
	"slices"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// IngestRunning is the status of an ingest whose job has not ended, whether or not it has begun.
const IngestRunning = "running"

// Ingest is the state of one ingest.
type Ingest struct {
	ID, JobID, SenderID string
	// Status is running, completed, failed or cancelled.
	Status, Error string
	events.Tally
}

// Receipt is an ingest with some of its decisions, in input order.
type Receipt struct {
	Ingest
	Entries []ReceiptEntry
	// Unchanged counts the entries that brought no new content, with those that were passed over for it.
	Unchanged int
	// Changes is set if the body was compared with what its carrier had brought before.
	Changes *events.Changes
}

// ReceiptEntry is the decision on one entry.
type ReceiptEntry struct {
	Index                     int
	ID                        *string
	Outcome                   string
	InvestigationID, LinkType *string
	Warnings                  []Warning
	Unchanged                 bool
}

// Warning is one reason why an entry was not taken as it was sent.
type Warning struct{ Code, Message string }

// ReceiptFilter selects the entries of a receipt. Offset counts those that match.
type ReceiptFilter struct {
	Outcome       string
	Warned        *bool
	Offset, Limit int
}

// Receipt returns an ingest as it stands. A user other than the sender is told only of the investigations that they may read.
func (q *Queries) Receipt(ctx context.Context, caller auth.Principal, id string, by ReceiptFilter) (Receipt, error) {
	return read(ctx, q, caller.Tenant, func(v view) (r Receipt, err error) {
		if r.Ingest, err = v.ingest(ctx, caller.Tenant, id); err != nil {
			return r, err
		}
		var passedOver int
		err = v.QueryRow(ctx, `SELECT changes, passed_over, passed_over + (SELECT count(*) FROM arrival WHERE ingest = $1 AND version <> sequence)
			FROM ingest WHERE id = $1`, id).Scan(&r.Changes, &passedOver, &r.Unchanged)
		if err != nil {
			return r, err
		}
		var f filter
		f.and("ingest = ?", id)
		if by.Outcome != "" {
			f.and("outcome = ?", by.Outcome)
		}
		if by.Warned != nil {
			f.and("(warnings IS NOT NULL) = ?", *by.Warned)
		}
		if len(f.conditions) == 1 && passedOver == 0 {
			// Indexes have no gaps, so a deep page need not count its way there.
			f.and("index >= ? AND index < ?", by.Offset, by.Offset+by.Limit)
			by.Offset = 0
		}
		limit, args := f.window(by.Offset, by.Limit)
		r.Entries, err = all[ReceiptEntry](ctx, v,
			`SELECT index, nullif(id, ''), outcome, investigation::text, link_type, warnings, coalesce(version <> sequence, false)
			FROM arrival`+f.where()+`ORDER BY index`+limit, args...)
		if err != nil || caller.Kind != auth.KindUser || caller.ID == r.SenderID {
			return r, err
		}
		return r, v.hideLinks(ctx, caller, r.Entries)
	})
}

func (v view) hideLinks(ctx context.Context, caller auth.Principal, entries []ReceiptEntry) error {
	named := make([]*string, len(entries))
	for n, entry := range entries {
		named[n] = entry.InvestigationID
	}
	var f filter
	f.and("i.id = ANY (?::text[]::uuid[])", named)
	readableBy(&f, caller)
	readable, err := column[string](ctx, v, "SELECT i.id::text FROM investigation i"+f.where(), f.args...)
	for n, id := range named {
		if id != nil && !slices.Contains(readable, *id) {
			entries[n].InvestigationID, entries[n].LinkType = nil, nil
		}
	}
	return err
}

// AwaitIngest returns once the ingest has ended and all of it can be read, and reports whether it completed.
func (q *Queries) AwaitIngest(ctx context.Context, tenant, id string) (completed bool, err error) {
	return awaitJob(ctx, q, func(ctx context.Context) (bool, bool, error) {
		ingest, err := read(ctx, q, tenant, func(v view) (Ingest, error) { return v.ingest(ctx, tenant, id) })
		return ingest.Status == "completed", ingest.Status != IngestRunning, err
	})
}

// HasIngest reports whether an ingest has been asked for.
func (q *Queries) HasIngest(ctx context.Context, tenant, id string) (bool, error) {
	return read(ctx, q, tenant, func(v view) (bool, error) {
		n, err := count(ctx, v, `SELECT count(*) FROM ingest WHERE id = $1 AND tenant = $2`, id, tenant)
		return n > 0, err
	})
}

func (v view) ingest(ctx context.Context, tenant, id string) (Ingest, error) {
	return one[Ingest](ctx, v, "ingest", `
		SELECT i.id::text, i.job::text, i.actor_id,
		       CASE j.status WHEN 'success' THEN 'completed' WHEN 'pending' THEN 'running' ELSE j.status END,
		       coalesce(j.error, ''), i.filed, i.unfiled, i.rejected
		FROM ingest i JOIN job j ON j.id = i.job WHERE i.id = $1 AND i.tenant = $2`, id, tenant)
}
