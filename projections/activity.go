package projections

import (
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// activity lists what people and keys did. It goes by an event's envelope and name, so a new type needs no case here.
func (b *batch) activity(e event) {
	b.describeActivity(e)
	action, listed := e.activityAction()
	if !listed {
		return
	}
	targetType, targetID := e.target()
	b.activities.add(e.Sequence, e.Time, [16]byte(e.ID), stix.Printable(e.Tenant), action,
		e.Actor.Kind, stix.Printable(e.Actor.ID), stix.Printable(e.Actor.Name), targetType, targetID)
	b.countActivity(activityKind{stix.Printable(e.Tenant), action})
}

// activityKind is the key of a row of activity_count.
type activityKind struct{ tenant, action string }

// activityRun is the activities of one kind in a batch.
type activityRun struct {
	// first is the moment of those that are counted already, and later has the moment of each of the others.
	first int64
	later []int64
}

// countActivity makes sure of the row for the first append of a kind, and leaves later appends to one update.
func (b *batch) countActivity(kind activityKind) {
	if run := b.activityRuns[kind]; run != nil && run.first < b.moment {
		run.later = append(run.later, b.moment)
		return
	}
	if b.activityRuns == nil {
		b.activityRuns = map[activityKind]*activityRun{}
	}
	b.activityRuns[kind] = &activityRun{first: b.moment}
	b.exec(`INSERT INTO activity_count AS c VALUES ($1, $2, 1) ON CONFLICT (tenant, action) DO UPDATE SET n = c.n + 1`,
		kind.tenant, kind.action)
}

// countLater adds one to a count for each of the moments $3, and keeps what it was before each.
const countLater = `
	WITH kept AS (
		INSERT INTO activity_count_old
		SELECT tenant, action, n + place - 1, _born, coalesce($3[place - 1], _since), moment
		FROM activity_count, unnest($3::bigint[]) WITH ORDINALITY AS later (moment, place)
		WHERE tenant = $1 AND action = $2 AND moment IS DISTINCT FROM $3[place - 1]
	)
	UPDATE activity_count SET n = n + cardinality($3), _since = $3[cardinality($3)] WHERE tenant = $1 AND action = $2`

func (b *batch) writeActivity() {
	b.execColumns(&b.activities, `INSERT INTO activity SELECT * FROM unnest($1::bigint[], $2::timestamptz[], $3::uuid[],
		$4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[])`)
	for kind, run := range b.activityRuns {
		if len(run.later) > 0 {
			b.exec(countLater, kind.tenant, kind.action, run.later)
		}
	}
	b.activityRuns = nil
}

// activityAction names what a person or a key did, if the event is such a thing.
func (e event) activityAction() (action string, ok bool) {
	switch d := e.Event.(type) {
	case events.LoginFailed:
		// Recorded by the system, since nobody was admitted.
		return e.action(), true
	case events.PasswordChanged:
		if d.UserID == e.Actor.ID {
			return "auth.password_changed", true
		}
		// The operator's reset from the command line is one too, though the system records it.
		return "admin.user_updated", true
	case events.UserCreated:
		if d.Issuer != "" {
			return "auth.first_sign_on", true
		}
		return "admin.user_created", e.requested()
	case events.AccessChanged:
		return "admin.user_updated", e.requested()
	case events.JobEnded:
		return "job.cancelled", d.Status == events.JobCancelled && e.Actor.Kind != auth.KindSystem
	}
	return e.action(), e.requested()
}

// action is the event's type without its version.
func (e event) action() string {
	name := e.Event.Type()
	return name[:strings.LastIndexByte(name, '.')]
}

// requested tells what a caller asked for from what followed, which a job records in the same caller's name.
func (e event) requested() bool {
	_, byJob := e.job()
	return !byJob && e.CausationID == "" && e.Actor.Kind != auth.KindSystem
}

// job returns the job whose output or bookkeeping the event is. The request that opens a job's stream is neither.
func (e event) job() (id string, ok bool) {
	id, ok = strings.CutPrefix(e.Stream, events.JobStream(""))
	return id, ok && (e.Revision > 0 || e.OfJob())
}

// target is what an event is about: the thing that its type is named after, if it has that thing's id,
// or else the investigation or the user that it names, or else its first subject.
func (e event) target() (kind, id string) {
	noun, _, _ := strings.Cut(e.Type, ".")
	if kind, id = e.firstID(noun, "investigation", "user"); id != "" {
		return kind, id
	}
	for _, subject := range e.Event.Subjects() {
		if subject != "" {
			return noun, stix.Printable(subject)
		}
	}
	return noun, ""
}

// firstID returns the first of the nouns for which the event's data has a member <noun>_id.
func (e event) firstID(nouns ...string) (noun, id string) {
	data, _ := jsonscan.Parse(e.Data) // what is not JSON has no members
	for _, noun := range nouns {
		if id, _ := data.Get(noun + "_id").Text(); id != "" {
			return noun, stix.Printable(id)
		}
	}
	return "", ""
}
