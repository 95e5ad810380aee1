package queries

import (
	"context"
	"strings"
	"time"

	"github.com/custody/custody/internal/access/auth"
)

// Activity is one thing that a person or a key did. ID and Sequence are its event's.
type Activity struct {
	ID                            string
	Sequence                      int64
	Time                          time.Time
	Tenant, Action                string
	ActorKind, ActorID, ActorName string
	TargetType, TargetID          string
	TargetName                    *string
	Detail, TenantName            string
}

// ActivityFilter narrows the list. After and Before are inclusive.
type ActivityFilter struct {
	Action, ActorID string
	After, Before   *time.Time
}

// Activity lists what people and keys did, newest first: in tenant default the installation's, elsewhere the tenant's own.
func (q *Queries) Activity(ctx context.Context, by auth.Principal, only ActivityFilter, p Paging) (Page[Activity], error) {
	var f filter
	if by.Tenant != auth.DefaultTenant {
		f.and("tenant = ?", by.Tenant)
	}
	if action := strings.ToLower(strings.TrimSpace(only.Action)); action != "" {
		f.and("action = ?", action)
	}
	counted := len(f.conditions)
	if id := strings.ToLower(strings.TrimSpace(only.ActorID)); id != "" {
		f.and("actor_id = ?", id)
	}
	if only.After != nil {
		f.and("time >= ?", *only.After)
	}
	if only.Before != nil {
		f.and("time <= ?", *only.Before)
	}
	total := "SELECT coalesce(sum(n), 0)::bigint FROM activity_count"
	if len(f.conditions) > counted {
		total = "SELECT count(*) FROM activity"
	}
	// A tenant that a parked event blocks must still be able to see what led to it.
	return read(ctx, q, anyTenant, func(v view) (page Page[Activity], err error) {
		if page.Total, err = count(ctx, v, total+f.where(), f.args...); err != nil || (p.Page-1)*p.Size >= page.Total {
			return page, err
		}
		limit, args := f.paged(p)
		page.Items, err = all[Activity](ctx, v, `
			SELECT id, sequence, time, tenant, action, actor_kind, actor_id, actor_name, target_type, target_id,
			       (SELECT name FROM activity_target t WHERE t.tenant = a.tenant AND t.id = a.target_id),
			       coalesce((SELECT detail FROM activity_detail d WHERE d.sequence = a.sequence), ''),
			       coalesce((SELECT name FROM tenant t WHERE t.id = a.tenant), a.tenant)
			FROM (SELECT * FROM activity`+f.where()+"ORDER BY sequence DESC"+limit+") a ORDER BY sequence DESC", args...)
		return page, err
	})
}
