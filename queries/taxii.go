package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Collection is an investigation as TAXII shows it.
type Collection struct {
	ID, Title, Description string
	// Own is set if the caller is its owner, its assignee or a member.
	Own bool
}

// Collections lists the investigations that the caller may read, oldest first. A key may read none.
func (q *Queries) Collections(ctx context.Context, by auth.Principal) ([]Collection, error) {
	var f filter
	readableBy(&f, by)
	return read(ctx, q, by.Tenant, func(v view) ([]Collection, error) { return v.collections(ctx, by, f) })
}

// Collection returns one investigation that the caller may read.
func (q *Queries) Collection(ctx context.Context, by auth.Principal, id string) (Collection, error) {
	var f filter
	f.and("i.id = ?", id)
	return read(ctx, q, by.Tenant, func(v view) (Collection, error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return Collection{}, err
		}
		found, err := v.collections(ctx, by, f)
		if err != nil {
			return Collection{}, err
		}
		return found[0], nil
	})
}

func (v view) collections(ctx context.Context, by auth.Principal, f filter) ([]Collection, error) {
	args := arguments(f.args)
	sql := "SELECT i.id::text, i.title, i.description, " + isOwn(args.add(by.ID)) + " FROM investigation i"
	return all[Collection](ctx, v, sql+f.where()+"ORDER BY i.sequence", args...)
}

// IngestStatus is a receipt as TAXII shows it.
type IngestStatus struct {
	Ingest
	RequestedAt time.Time
	// Entries is how many the body holds, decided or not.
	Entries int
	// Accepted and Refused are in input order. Each is whole, or else empty.
	Accepted, Refused []StatusEntry
}

// StatusEntry is one decided entry. A rejected one has no version.
type StatusEntry struct {
	ID, Version string
	Warnings    []Warning
}

// IngestStatus returns an ingest as it stands, with those lists that are no longer than the limit.
// It names objects whatever their TLP, so a key is told only of its own.
func (q *Queries) IngestStatus(ctx context.Context, by auth.Principal, id string, limit int) (IngestStatus, error) {
	return read(ctx, q, by.Tenant, func(v view) (s IngestStatus, err error) {
		if s.Ingest, err = v.ingest(ctx, by.Tenant, id); err != nil {
			return s, err
		}
		if by.Kind == auth.KindKey && s.SenderID != by.ID {
			return IngestStatus{}, fault.NotFound("no such ingest")
		}
		err = v.QueryRow(ctx, `SELECT time, entries FROM ingest JOIN provenance p ON p.ingest = id WHERE id = $1`, id).Scan(&s.RequestedAt, &s.Entries)
		entries := func(count int, condition string) (list []StatusEntry) {
			if err == nil && count > 0 && count <= limit {
				list, err = all[StatusEntry](ctx, v, `
					SELECT id, coalesce((SELECT `+versionName+` FROM arrival a WHERE a.sequence = entry.version), ''), warnings
					FROM arrival entry WHERE ingest = $1 AND `+condition+` ORDER BY index`, id)
			}
			return list
		}
		s.Accepted, s.Refused = entries(s.Filed+s.Unfiled, "version IS NOT NULL"), entries(s.Rejected, "version IS NULL")
		return s, err
	})
}
