package queries

import (
	"context"
	"strings"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Object is the current version of a workspace object, with its TLP as it stands now.
type Object struct {
	Body                 Body
	TLP                  stix.TLP
	Tags                 []string
	Retracted, Withdrawn bool
	Sources              []SourceName
	// ExpiresAt is when the last of its sources lets it expire, unless one never does.
	ExpiresAt *time.Time
}

// objectView selects an [Object] from the alias o.
const objectView = `(SELECT ` + bodyColumn + ` FROM arrival WHERE sequence = o.version), ` + levelColumn + `,
	(SELECT tags FROM tagged WHERE key = o.key), o.retracted, o.withdrawn, ` + sourcesColumn + `, ` + expiryColumn

// LinkedObject is an object with the investigations that it is filed in.
type LinkedObject struct {
	Object
	Links []ObjectLink
}

// ObjectLink is an object's place in one investigation.
type ObjectLink struct {
	InvestigationID, Title string
	Origin, LinkType       string
	Confidence             *int
	FiledAt                time.Time
}

// Object returns one object, with its links to the investigations that the caller may read.
func (q *Queries) Object(ctx context.Context, by auth.Principal, id string) (LinkedObject, error) {
	return readShared(ctx, q, by.Tenant, "object", objectRead{readerOf(by)}, objectRead.queue, rowkey.Of(by.Tenant, id))
}

var objectByKey = forEachKey("uuid", `SELECT `+objectView+` FROM `+objectOf("asked.key"))

// objectRead finds objects by key, with the links that a reader may see.
type objectRead struct{ by reader }

func (r objectRead) queue(b pointBatch, keys []any, found []*LinkedObject) {
	queueEach(b, objectByKey, []any{keys}, func(place int, row *Object) { found[place] = &LinkedObject{Object: *row} })
	f := filter{args: []any{keys}}
	r.by.narrow(&f)
	// Both indexes of evidence hold the key, but only the primary one gives a range of keys in order.
	links := forEachKey("uuid", `SELECT i.id::text, i.title, e.origin, e.link_type, e.confidence, e.filed_at
		FROM (SELECT * FROM evidence WHERE key BETWEEN asked.key AND asked.key ORDER BY key OFFSET 0) e,
		LATERAL (SELECT * FROM investigation WHERE id = e.investigation OFFSET 0) i`+f.where()+`ORDER BY e.sequence DESC`)
	queueEach(b, links, f.args, func(place int, link *ObjectLink) {
		if o := found[place]; o != nil {
			o.Links = append(o.Links, *link)
		}
	})
}

// ObjectID returns the id that a caller means: as typed if the workspace has it, and else trimmed and in lower case.
func (q *Queries) ObjectID(ctx context.Context, tenant, typed string) (string, error) {
	plain := strings.ToLower(strings.TrimSpace(typed))
	if plain == typed {
		return typed, nil
	}
	return read(ctx, q, tenant, func(v view) (string, error) {
		for _, id := range []string{typed, strings.TrimSpace(typed)} {
			if n, err := count(ctx, v, "SELECT count(*) FROM object WHERE key = $1", rowkey.Of(tenant, id)); err != nil || n > 0 {
				return id, err
			}
		}
		return plain, nil
	})
}

// Missing returns those of the ids that no object of the tenant has. A retracted one still opens by id, and so is there.
func (q *Queries) Missing(ctx context.Context, tenant string, ids []string) ([]string, error) {
	return read(ctx, q, tenant, func(v view) (missing []string, err error) {
		places, err := column[int](ctx, v, `SELECT n FROM unnest($1::uuid[]) WITH ORDINALITY AS asked (key, n)
			WHERE NOT EXISTS (SELECT FROM object WHERE key = asked.key OFFSET 0) ORDER BY n`, rowkey.All(tenant, ids))
		for _, n := range places {
			missing = append(missing, ids[n-1])
		}
		return missing, err
	})
}

// Version is one distinct content of an object, and the arrival that first brought it.
type Version struct {
	Body       Body
	IngestID   string
	ReceivedAt time.Time
	auth.Actor
	// Retracted is set if every ingest that brought it is.
	Retracted bool
}

// Versions lists an object's versions, newest arrival first.
func (q *Queries) Versions(ctx context.Context, tenant, id string, p Paging) (Page[Version], error) {
	var f filter
	f.and("a.key = ? AND a.digest IS NOT NULL", rowkey.Of(tenant, id))
	return read(ctx, q, tenant, func(v view) (Page[Version], error) {
		page, err := list[Version](ctx, v, bodyColumn+", i.id::text, a.time, i.actor_kind, i.actor_id, i.actor_name, "+
			"(SELECT NOT "+stands("a.sequence")+" FROM object o WHERE o.key = a.key)",
			"arrival a JOIN (SELECT id, actor_kind, actor_id, actor_name FROM ingest) i ON i.id = a.ingest", f, "a.sequence DESC", p)
		if err == nil && page.Total == 0 {
			err = fault.NotFound("no such object")
		}
		return page, err
	})
}
