package queries

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/access/auth"
)

var changeKinds = []string{
	"investigation", "object", "report", "rule", "analysis", "run", "scenario", "engagement", "allowlist", "job", "user", "key", "tenant",
	"webhook", "siem", "log_batch",
	"source", "retraction", "alert", "witness",
}

// audience is who may read one thing. It is judged in Go, so that one query serves every open stream.
type audience struct {
	Kind, ID, Tenant string
	// Own are the users whose own it is, and Team is set if it is open to its whole tenant.
	Own  []string
	Team bool
}

// includes agrees with the read of each kind: [readableBy], [Queries.Job], [managedBy] and the routes' permissions.
// What does not exist has no audience.
func (a *audience) includes(by auth.Principal) bool {
	if a == nil {
		return false
	}
	switch a.Kind {
	case "tenant":
		return by.RunsInstallation()
	case "user", "key":
		return by.Manages(a.Tenant)
	}
	if a.Tenant != by.Tenant {
		return false
	}
	switch a.Kind {
	case "investigation", "report":
		return by.Can(auth.InvestigationReadAny) || by.Can(auth.InvestigationReadOwn) && (a.Team || slices.Contains(a.Own, by.ID))
	case "job":
		return by.Can(auth.AdminUsers) || slices.Contains(a.Own, by.ID)
	case "webhook":
		return by.Can(auth.AdminUsers)
	case "siem":
		return by.Can(auth.IntelManage)
	case "log_batch":
		return by.Can(auth.ObjectIngest)
	case "witness":
		return by.Can(auth.AuditRead)
	case "rule":
		return by.Can(auth.RuleRead)
	case "analysis":
		return by.Can(auth.SampleRead)
	case "run", "scenario", "engagement":
		return by.Can(auth.RedTeamRead)
	}
	return a.Kind == "object" || a.Kind == "alert" || a.Kind == "allowlist" || a.Kind == "source" || a.Kind == "retraction"
}

const (
	investigationAudience = `i.tenant, array_remove(i.members || i.owner || i.assignee, NULL)::text[], i.visibility = 'team'`
	tenantAudience        = `tenant, '{}'::text[], true`
	redTeamAudience       = `'` + auth.DefaultTenant + `', '{}'::text[], true`
	withIDs               = ` = ANY ($1::text[]::uuid[])`
)

// audienceQueries select the things of a kind whose ids are in $1.
var audienceQueries = map[string]string{
	"investigation": `i.id::text, ` + investigationAudience + ` FROM investigation i WHERE i.id` + withIDs,
	"report":        `r.id::text, ` + investigationAudience + ` FROM ` + reportsWithInvestigation + ` WHERE r.id` + withIDs,
	"rule":          `id::text, ` + tenantAudience + ` FROM rule WHERE id` + withIDs,
	"analysis":      `id::text, ` + tenantAudience + ` FROM analysis WHERE id` + withIDs,
	"allowlist":     `id::text, ` + tenantAudience + ` FROM allowlist WHERE id` + withIDs,
	"source":        `id::text, ` + tenantAudience + ` FROM source WHERE id` + withIDs,
	"retraction":    `id::text, ` + tenantAudience + ` FROM retraction WHERE id` + withIDs,
	"log_batch":     `id::text, ` + tenantAudience + ` FROM log_batch WHERE id` + withIDs,
	"webhook":       `id::text, ` + tenantAudience + ` FROM webhook WHERE id` + withIDs,
	"siem":          `id::text, ` + tenantAudience + ` FROM siem WHERE id` + withIDs,
	"user":          `id::text, ` + tenantAudience + ` FROM account WHERE id` + withIDs,
	"key":           `id::text, ` + tenantAudience + ` FROM service_key WHERE id` + withIDs,
	"run":           `id::text, ` + redTeamAudience + ` FROM run WHERE id` + withIDs,
	"scenario":      `id::text, ` + redTeamAudience + ` FROM scenario WHERE id` + withIDs,
	"tenant":        `id, id, '{}'::text[], false FROM tenant WHERE id = ANY ($1)`,
	"job":           `id::text, tenant, ARRAY[owner_id], false FROM job WHERE kind = ANY ($2) AND id` + withIDs,
}

// isUUID holds for the canonical form alone, which is the one that Postgres gives back.
func isUUID(id string) bool {
	parsed, err := uuid.Parse(id)
	return err == nil && parsed.String() == id
}

func (v view) audiences(ctx context.Context, things []thing) (map[thing]*audience, error) {
	found, ids := map[thing]*audience{}, map[string][]string{}
	for _, t := range things {
		if t.tenant != "" {
			found[t] = &audience{Kind: t.kind, Tenant: t.tenant, Team: true}
		} else if t.kind == "tenant" || isUUID(t.id) {
			ids[t.kind] = append(ids[t.kind], t.id)
		}
	}
	for kind, ofKind := range ids {
		args := []any{ofKind}
		if kind == "job" {
			args = append(args, workbenchKinds())
		}
		rows, err := all[audience](ctx, v, `SELECT '`+kind+`', `+audienceQueries[kind], args...)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			found[thing{kind: kind, id: row.ID}] = &row
		}
	}
	return found, nil
}

// address gives each change its audience. That may be newer than the round, and is never older.
func (q *Queries) address(ctx context.Context, g gathering) error {
	if len(g.last) == 0 {
		return nil
	}
	now, err := read(ctx, q, anyTenant, func(v view) (map[thing]*audience, error) {
		if err := v.gatherJobEnds(ctx, g); err != nil {
			return nil, err
		}
		return v.audiences(ctx, slices.Collect(maps.Keys(g.last)))
	})
	var before map[thing]*audience
	if err == nil && len(g.narrowed) > 0 {
		// Not by a replay, even where as_of takes one: every stream would wait for it.
		err = q.readKept(ctx, anyTenant, Moment{Sequence: g.after}, func(v view) (err error) {
			before, err = v.audiences(ctx, slices.Collect(maps.Keys(g.narrowed)))
			return err
		})
	}
	for t, sequence := range g.last {
		g.changes = append(g.changes, addressedChange{Change{t.kind, t.id, sequence}, now[t], before[t]})
	}
	return err
}

// gatherJobEnds finds the changes that have no event but the end of a job: an analysis fails, a batch of logs ends,
// or a retraction is carried out.
func (v view) gatherJobEnds(ctx context.Context, g gathering) error {
	if len(g.endedJobs) == 0 {
		return nil
	}
	ended, err := all[struct{ Kind, ID, Job string }](ctx, v, `
		SELECT 'analysis', id::text, job::text FROM analysis WHERE state = 'failed' AND job`+withIDs+`
		UNION ALL SELECT 'log_batch', id::text, job::text FROM log_batch WHERE job`+withIDs+`
		UNION ALL SELECT 'retraction', id::text, job::text FROM retraction WHERE job`+withIDs, slices.Collect(maps.Keys(g.endedJobs)))
	for _, row := range ended {
		t := thing{kind: row.Kind, id: row.ID}
		g.last[t] = max(g.last[t], g.endedJobs[row.Job])
	}
	return err
}
