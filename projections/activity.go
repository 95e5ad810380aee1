package projections

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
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
	b.exec(`INSERT INTO activity_count AS c VALUES ($1, $2, 1) ON CONFLICT (tenant, action) DO UPDATE SET n = c.n + 1`, stix.Printable(e.Tenant), action)
}

func (b *batch) writeActivity() {
	b.execColumns(&b.activities, `INSERT INTO activity SELECT * FROM unnest($1::bigint[], $2::timestamptz[], $3::uuid[],
		$4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[])`)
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
	var members map[string]jsontext.Value
	if json.Unmarshal(e.Data, &members) != nil {
		return "", ""
	}
	for _, noun := range nouns {
		if json.Unmarshal(members[noun+"_id"], &id) == nil && id != "" {
			return noun, stix.Printable(id)
		}
	}
	return "", ""
}
