package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
)

const (
	// overviewItems is where the overview's lists are cut.
	overviewItems = 20
	overviewDays  = 14
)

// Overview is what is the caller's to do, and what has happened in their tenant since a time.
type Overview struct {
	Assigned []InvestigationSummary
	Tasks    []OpenTask
	Alerts   AlertsInBrief
	Sources  []SourceHealth
	// Arrived, Samples and Updated are those since the time. The lists are newest first.
	Arrived Arrivals
	Samples []RecentSample
	Updated []UpdatedInvestigation
	// Daily ends with today, in UTC.
	Daily []Day
}

// OpenTask is a task that is not done.
type OpenTask struct {
	Task
	InvestigationTitle string
}

// Arrivals counts what is new. A further version of an object is not, nor is a sample that is sent again.
type Arrivals struct{ Objects, Samples, RuleHits int64 }

func (a Arrivals) less(b Arrivals) Arrivals {
	return Arrivals{a.Objects - b.Objects, a.Samples - b.Samples, a.RuleHits - b.RuleHits}
}

// Day is what arrived in the day that begins at Start.
type Day struct {
	Start time.Time
	Arrivals
}

// RecentSample is a sample in brief.
type RecentSample struct {
	ID, Name, Status string
	// Verdict is its level, once it has one.
	Verdict     *string
	SubmittedAt time.Time
}

// UpdatedInvestigation is an investigation that someone has worked on.
type UpdatedInvestigation struct {
	ID, Title string
	UpdatedAt time.Time
}

// Overview counts from running totals, so its cost does not grow with what has arrived.
func (q *Queries) Overview(ctx context.Context, by auth.Principal, since time.Time) (Overview, error) {
	return read(ctx, q, by.Tenant, func(v view) (o Overview, err error) {
		if o.Assigned, err = v.assigned(ctx, by); err != nil {
			return o, err
		}
		if o.Tasks, err = v.openTasks(ctx, by); err != nil {
			return o, err
		}
		if o.Alerts, err = v.alertsInBrief(ctx, by.Tenant, by.ID, since); err != nil {
			return o, err
		}
		if o.Sources, err = v.sourcesByNeed(ctx, by.Tenant); err != nil {
			return o, err
		}
		if o.Updated, err = v.updatedSince(ctx, by, since); err != nil {
			return o, err
		}
		o.Samples, err = all[RecentSample](ctx, v, `SELECT id::text, coalesce(nullif(name, ''), sha256), status,
			       (SELECT level FROM verdict WHERE analysis = newest.id AND settled), submitted_at
			FROM (SELECT * FROM analysis WHERE tenant = $1 ORDER BY sequence DESC LIMIT $2) newest
			WHERE submitted_at >= $3 ORDER BY sequence DESC`, by.Tenant, overviewItems, since)
		if err != nil {
			return o, err
		}
		o.Arrived, o.Daily, err = v.arrivals(ctx, by.Tenant, since)
		return o, err
	})
}

func (v view) assigned(ctx context.Context, by auth.Principal) ([]InvestigationSummary, error) {
	var f filter
	readableBy(&f, by)
	f.and("i.assignee = ? AND i.status <> 'closed'", by.ID)
	limit, args := f.window(0, overviewItems)
	return all[InvestigationSummary](ctx, v,
		"SELECT "+investigationColumns+" FROM investigation i"+f.where()+"ORDER BY i.due_at, i.sequence DESC"+limit, args...)
}

// openTasks leaves out those of an investigation that the caller may not read, since a task gives no right to it.
func (v view) openTasks(ctx context.Context, by auth.Principal) ([]OpenTask, error) {
	const mostTasks = 100
	var f filter
	readableBy(&f, by)
	f.and("t.assignee = ? AND NOT t.done", by.ID)
	limit, args := f.window(0, mostTasks)
	return all[OpenTask](ctx, v, "SELECT "+taskColumns+", i.title FROM task t JOIN investigation i ON i.id = t.investigation"+
		f.where()+"ORDER BY t.due_at, t.sequence"+limit, args...)
}

func (v view) updatedSince(ctx context.Context, by auth.Principal, since time.Time) ([]UpdatedInvestigation, error) {
	var f filter
	readableBy(&f, by)
	f.and("i.updated_at >= ?", since)
	limit, args := f.window(0, overviewItems)
	return all[UpdatedInvestigation](ctx, v,
		"SELECT i.id, i.title, i.updated_at FROM investigation i"+f.where()+"ORDER BY i.updated_at DESC, i.sequence DESC"+limit, args...)
}

func (v view) arrivals(ctx context.Context, tenant string, since time.Time) (sinceThen Arrivals, daily []Day, _ error) {
	now := Now(ctx).UTC()
	first := now.Truncate(24*time.Hour).AddDate(0, 0, 1-overviewDays)
	var bounds []time.Time
	for day := range overviewDays + 1 {
		bounds = append(bounds, first.AddDate(0, 0, day))
	}
	// In the past, this spares each look-up all the rows that came later.
	end := bounds[overviewDays]
	if IsPast(ctx) {
		end = now.Add(time.Microsecond)
	}
	total := func(kind string) string {
		return `coalesce((SELECT total FROM tally WHERE tenant = $1 AND kind = '` + kind + `' AND time < least(bound, $3)
			ORDER BY time DESC, sequence DESC LIMIT 1), 0)`
	}
	before, err := all[Arrivals](ctx, v, `SELECT `+total("objects")+`, `+total("samples")+`, `+total("rule_hits")+`
		FROM unnest($2::timestamptz[]) WITH ORDINALITY AS b (bound, n) ORDER BY n`, tenant, append(bounds, since), end)
	if err != nil {
		return Arrivals{}, nil, err
	}
	for day := range overviewDays {
		daily = append(daily, Day{bounds[day], before[day+1].less(before[day])})
	}
	return before[overviewDays].less(before[overviewDays+1]), daily, nil
}
