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
	Body Body
	TLP  stix.TLP
}

// ObjectFilter narrows the workspace. Each part that is set must hold.
type ObjectFilter struct {
	Type string
	// Words must all be among the whole words of the name and description.
	Words string
	// Value is an address, domain, URL, mail address or hash, as a person would type it.
	Value string
	Filed *bool
}

// Objects lists a tenant's workspace, newest first by first arrival.
func (q *Queries) Objects(ctx context.Context, tenant string, by ObjectFilter, p Paging) (Page[Object], error) {
	var f filter
	f.and("o.tenant = ?", tenant)
	if by.Type != "" {
		if lower := strings.ToLower(by.Type); lower == by.Type {
			f.and("o.type = ?", lower)
		} else { // a custom type may really have capitals
			f.and("o.type IN (?, ?)", lower, by.Type)
		}
	}
	counted := len(f.conditions)
	if by.Words != "" {
		words := stix.Words(by.Words)
		if len(words) == 0 {
			return Page[Object]{}, fault.Invalid("q must hold a word of letters or digits")
		}
		f.and("(o.key, o.version) IN (SELECT key, sequence FROM arrival WHERE words @> ?)", words)
	}
	if by.Value != "" {
		f.and("(o.key, o.version) IN (SELECT key, version FROM observable WHERE value = ?)", rowkey.Of(tenant, stix.ParseValue(by.Value).Text))
	}
	if by.Filed != nil {
		filed := "EXISTS (SELECT FROM evidence e JOIN investigation i ON i.id = e.investigation WHERE e.key = o.key)"
		if !*by.Filed {
			filed = "NOT " + filed
		}
		f.and(filed)
	}

	total := "SELECT count(*) FROM object o"
	if len(f.conditions) == counted {
		total = "SELECT coalesce(sum(n), 0) FROM object_count o"
	}
	return read(ctx, q, tenant, func(v view) (page Page[Object], err error) {
		if page.Total, err = count(ctx, v, total+f.where(), f.args...); err != nil {
			return page, err
		}
		limit, args := f.paged(p)
		page.Items, err = all[Object](ctx, v, `
			SELECT (SELECT `+bodyColumn+` FROM arrival WHERE sequence = o.version), tlp_of(o.level, o.markings)
			FROM (SELECT o.* FROM object o`+f.where()+`ORDER BY o.first DESC`+limit+`) o ORDER BY o.first DESC`, args...)
		return page, err
	})
}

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
	key := rowkey.Of(by.Tenant, id)
	return read(ctx, q, by.Tenant, func(v view) (o LinkedObject, err error) {
		o.Object, err = one[Object](ctx, v, "object",
			`SELECT `+bodyColumn+`, tlp_of(o.level, o.markings) FROM object o JOIN arrival a ON a.sequence = o.version WHERE o.key = $1`, key)
		if err != nil {
			return o, err
		}
		var f filter
		f.and("e.key = ?", key)
		readableBy(&f, by)
		o.Links, err = all[ObjectLink](ctx, v, `
			SELECT i.id::text, i.title, e.origin, e.link_type, e.confidence, e.filed_at
			FROM evidence e JOIN investigation i ON i.id = e.investigation`+f.where()+`ORDER BY e.sequence DESC`, f.args...)
		return o, err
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

// Version is one distinct content of an object, and the arrival that first brought it.
type Version struct {
	Body       Body
	IngestID   string
	ReceivedAt time.Time
	auth.Actor
}

// Versions lists an object's versions, newest arrival first.
func (q *Queries) Versions(ctx context.Context, tenant, id string, p Paging) (Page[Version], error) {
	var f filter
	f.and("a.key = ? AND a.digest IS NOT NULL", rowkey.Of(tenant, id))
	return read(ctx, q, tenant, func(v view) (Page[Version], error) {
		page, err := list[Version](ctx, v, bodyColumn+", i.id::text, a.time, i.actor_kind, i.actor_id, i.actor_name",
			"arrival a JOIN (SELECT id, actor_kind, actor_id, actor_name FROM ingest) i ON i.id = a.ingest", f, "a.sequence DESC", p)
		if err == nil && page.Total == 0 {
			err = fault.NotFound("no such object")
		}
		return page, err
	})
}
