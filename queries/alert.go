package queries

import (
	"cmp"
	"context"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/rowkey"
)

// listedLeft is how many values and rules an overflow names.
const listedLeft = 1000

// Alert is one of the queue, as it stands.
type Alert struct {
	ID, Kind, Title, Severity, Status       string
	Resolution, AssigneeID, InvestigationID *string
	Value, IndicatorID, RuleID, AnalysisID  *string
	RuleVersion                             *int
	KnownSince                              *time.Time
	Retroactive, RetractedEvidence          bool
	Count                                   int64
	// FirstSeen and LastSeen are the records' own times, and MatchedAt is when the last was added.
	FirstSeen, LastSeen, OpenedAt, MatchedAt time.Time
	TLP                                      stix.TLP
	Examples                                 []string
	// Revision moves only when an analyst changes it.
	Revision int64
}

var alertColumns = `a.id::text, a.kind, a.title, a.severity, a.status, a.resolution, a.assignee::text,
	(SELECT id::text FROM investigation WHERE id = a.investigation), a.value, a.indicator_id, a.rule::text, a.analysis::text, a.rule_version,
	a.known_since, a.retroactive, ` + alertIsRetracted + `, a.count, a.first_seen, a.last_seen, a.opened_at, a.matched_at, a.tlp,
	ARRAY(SELECT record FROM alert_example WHERE alert = a.id ORDER BY sequence, place), a.revision`

// alertIsOpen is a condition on the alert a that an index can serve.
const alertIsOpen = `a.status IN ('` + events.AlertNew + `', '` + events.AlertAcknowledged + `')`

// AlertFilter narrows the queue.
type AlertFilter struct {
	// Status may also be "open".
	Status, Kind, Severity, AssigneeID, RuleID, BatchID string
	// Value may be in any spelling. ObjectID is an indicator, or what one indicates, such as an actor.
	Value, ObjectID string
}

// Alerts lists a tenant's, newest first.
func (q *Queries) Alerts(ctx context.Context, tenant string, by AlertFilter, p Paging) (Page[Alert], error) {
	f := by.conditions(tenant)
	return read(ctx, q, tenant, func(v view) (page Page[Alert], err error) {
		if page.Total, err = count(ctx, v, `SELECT count(*) FROM raised_alert a`+f.where(), f.args...); err != nil {
			return page, err
		}
		// The columns are worked out only for the page, not for the rows before it.
		limit, args := f.paged(p)
		page.Items, err = all[Alert](ctx, v, `SELECT `+alertColumns+`
			FROM (SELECT * FROM raised_alert a`+f.where()+`ORDER BY sequence DESC`+limit+`) a ORDER BY a.sequence DESC`, args...)
		return page, err
	})
}

func (by AlertFilter) conditions(tenant string) (f filter) {
	f.and("a.tenant = ?", tenant)
	if by.Status == "open" {
		f.and(alertIsOpen)
	} else if by.Status != "" {
		f.and("a.status = ?", by.Status)
	}
	if by.Kind != "" {
		f.and("a.kind = ?", by.Kind)
	}
	if by.Severity != "" {
		f.and("a.severity = ?", by.Severity)
	}
	if by.AssigneeID != "" {
		f.and("a.assignee = ?", by.AssigneeID)
	}
	if by.RuleID != "" {
		f.and("a.subject = ?", queue.Subject{RuleID: by.RuleID}.Key(tenant))
	}
	if by.Value != "" {
		f.and("a.value IS NOT NULL AND a.subject = ?", queue.Subject{Value: value.Parse(by.Value).Text}.Key(tenant))
	}
	if by.BatchID != "" {
		f.and("a.id IN (SELECT alert FROM alert_match WHERE batch = ?)", by.BatchID)
	}
	if key := rowkey.Of(tenant, by.ObjectID); by.ObjectID != "" {
		f.and(alertIndicator(`(h.key = ? OR h.key IN (
			SELECT said.source FROM reference r, `+objectOf("r.source")+`,
				LATERAL (SELECT relation, source, target FROM arrival WHERE sequence = r.version OFFSET 0) said
			WHERE r.target = ? AND o.version = r.version AND NOT (o.retracted OR o.revoked)
			  AND said.relation = 'indicates' AND said.target = r.target))`), key, key)
	}
	return f
}

// alertIndicator holds if the value of the alert a is that of an indicator's version h which meets a condition.
func alertIndicator(condition string) string {
	return `EXISTS (SELECT FROM observable h WHERE h.value = a.value_key AND h.text = a.value AND ` + isActionable + ` AND ` + condition + ` OFFSET 0)`
}

// AlertDetails are what only the read of one alert gives.
type AlertDetails struct {
	// History is oldest first.
	History []AlertAction
	// Left is what an overflow took in place of alerts of their own: the first, of LeftTotal.
	Left      []LeftOver
	LeftTotal int
}

// AlertAction is what an analyst did: a change with the fields as it left them, or else filing into an investigation.
type AlertAction struct {
	Time                                                  time.Time
	UserID                                                string
	Status, Resolution, AssigneeID, Note, InvestigationID *string
	Changes                                               []string
}

// LeftOver is a value, a rule or an upload that got no alert of its own.
type LeftOver struct {
	Value, RuleID, AnalysisID *string
	Count                     int64
}

type detailedAlert struct {
	Alert
	AlertDetails
}

var (
	alertByKey = forEachKey("uuid", `SELECT `+alertColumns+`
		FROM (SELECT * FROM raised_alert WHERE id = asked.key OFFSET 0) a WHERE a.tenant = $2`)
	alertActionsByKey = forEachKey("uuid", `SELECT time, user_id, status, resolution, assignee::text, note, investigation::text, changes
		FROM (SELECT * FROM alert_action WHERE alert = asked.key ORDER BY sequence OFFSET 0) done WHERE tenant = $2`)
)

// alertRead finds a tenant's alerts by id, with their history.
type alertRead struct{ tenant string }

func (r alertRead) queue(b pointBatch, keys []any, found []*detailedAlert) {
	args := []any{keys, r.tenant}
	queueEach(b, alertByKey, args, func(place int, row *Alert) { found[place] = &detailedAlert{Alert: *row} })
	queueEach(b, alertActionsByKey, args, func(place int, action *AlertAction) {
		if a := found[place]; a != nil {
			a.History = append(a.History, *action)
		}
	})
}

// Alert returns one of a tenant's.
func (q *Queries) Alert(ctx context.Context, tenant, id string) (Alert, AlertDetails, error) {
	key, err := keyOf("alert", id)
	if err != nil {
		return Alert{}, AlertDetails{}, err
	}
	a, err := readShared(ctx, q, tenant, "alert", alertRead{tenant}, alertRead.queue, key)
	if err == nil && a.Kind == events.AlertOfOverflow {
		a, err = read(ctx, q, tenant, func(v view) (detailedAlert, error) { return v.overflow(ctx, tenant, key) })
	}
	return a.Alert, a.AlertDetails, err
}

// overflow reads such an alert in one snapshot with what it took, which can be too much for others to wait for.
func (v view) overflow(ctx context.Context, tenant string, key rowkey.Key) (a detailedAlert, err error) {
	const matches = ` FROM alert_match WHERE alert = $1 GROUP BY value, rule, analysis `
	if a.LeftTotal, err = count(ctx, v, `SELECT count(*) FROM (SELECT`+matches+`) l`, key); err != nil {
		return a, err
	}
	a.Left, err = all[LeftOver](ctx, v, `SELECT value, rule::text, analysis::text, sum(count)::bigint`+matches+`
		ORDER BY min(sequence), rule, value COLLATE "C", analysis LIMIT $2`, key, listedLeft)
	if err != nil {
		return a, err
	}
	found := make([]*detailedAlert, 1)
	err = v.sendPoint(ctx, func(b pointBatch) { alertRead{tenant}.queue(b, []any{key}, found) })
	if err != nil || found[0] == nil {
		return a, cmp.Or(err, fault.NotFound("no such alert"))
	}
	a.Alert, a.History = found[0].Alert, found[0].History
	return a, nil
}

// AlertsByID returns those of the ids that are a tenant's alerts, newest first.
func (q *Queries) AlertsByID(ctx context.Context, tenant string, ids []string) ([]Alert, error) {
	return read(ctx, q, tenant, func(v view) ([]Alert, error) { return v.alertsByID(ctx, tenant, ids) })
}

func (v view) alertsByID(ctx context.Context, tenant string, ids []string) ([]Alert, error) {
	return all[Alert](ctx, v, `SELECT `+alertColumns+` FROM raised_alert a
		WHERE a.id`+withIDs+` AND a.tenant = $2 ORDER BY a.sequence DESC`, ids, tenant)
}
