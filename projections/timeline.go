package projections

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/truncate"
	"github.com/custody/custody/internal/storage/rowkey"
)

// excerptLength is how many characters of a note its item quotes.
const excerptLength = 120

// timeline shows an event in each investigation among its subjects, so a new type needs no case here.
// It sees every ingest decision, and only counts those.
func (b *batch) timeline(e event) {
	switch d := e.Event.(type) {
	case events.IngestDecided:
		if d.Link != nil {
			b.outputs.count(e, output{d.Link.InvestigationID, "ingest.filed", "ingest", d.IngestID})
		}
		return
	case events.IngestRequested:
		return // what it files is its item
	case events.InvestigationDeleted:
		return
	case events.JobRequester:
		if !e.requested() {
			return // what a follow-up puts out is its item
		}
	}
	if e.OfJob() {
		return
	}
	if id, ok := strings.CutPrefix(e.Stream, events.InvestigationStream("")); ok {
		b.timelineItems.add(append(timelineItem(e), id, b.moment)...)
		return
	}
	candidates := investigationsAmong(e.Event.Subjects())
	if job, ok := e.job(); ok {
		for _, id := range candidates {
			b.outputs.count(e, output{id, e.action(), "job", job})
		}
	} else if len(candidates) > 0 {
		b.exec(`INSERT INTO timeline (`+timelineItemColumns+`, investigation)
			SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, id FROM investigation WHERE id = ANY ($11::uuid[]) AND tenant = $12`,
			append(timelineItem(e), candidates, e.Tenant)...)
	}
}

// investigationsAmong keeps the subjects that have the form of an investigation's id. The table decides which are one.
func investigationsAmong(subjects []string) (ids []string) {
	const length = len("00000000-0000-0000-0000-000000000000")
	for _, subject := range subjects {
		if len(subject) == length && uuid.Validate(subject) == nil && !slices.Contains(ids, subject) {
			ids = append(ids, subject)
		}
	}
	return ids
}

const timelineItemColumns = `sequence, time, object, action, actor_kind, actor_id, actor_name, target_type, target_id, detail`

// timelineItem returns an event's [timelineItemColumns].
func timelineItem(e event) []any {
	var object any
	targetType, targetID := e.firstID("object", "node")
	if targetID != "" {
		object = rowkey.Of(e.Tenant, targetID)
	} else {
		targetType, targetID = e.target()
	}
	return []any{
		e.Sequence, e.Time, object, e.action(), e.Actor.Kind, stix.Printable(e.Actor.ID), stix.Printable(e.Actor.Name),
		targetType, targetID, stix.Printable(timelineDetail(e.Event)),
	}
}

// writeTimelineItems queues those of the events on the investigations' own streams, each with its own moment.
func (b *batch) writeTimelineItems() {
	b.execColumns(&b.timelineItems, `INSERT INTO timeline (`+timelineItemColumns+`, investigation, _born, _since)
		SELECT * FROM unnest($1::bigint[], $2::timestamptz[], $3::uuid[], $4::text[], $5::text[], $6::text[], $7::text[],
			$8::text[], $9::text[], $10::text[], $11::uuid[], $12::bigint[], $12)`)
}

func timelineDetail(e events.Event) string {
	switch d := e.(type) {
	case events.InvestigationCreated:
		return d.Title
	case events.InvestigationUpdated:
		return joinChanges(fieldAndValue("title", d.Title), fieldName("description", d.Description), fieldAndValue("status", d.Status),
			fieldName("members", d.Members), fieldName("campaigns", d.CampaignIDs), fieldName("owner", d.OwnerID),
			fieldName("assignee", d.AssigneeID), fieldOrNone("severity", d.Severity), fieldOrNone("due time", d.DueAt),
			fieldName("tags", d.Tags), fieldOrNone("resolution", d.Resolution), fieldAndValue("visibility", d.Visibility))
	case events.TaskAdded:
		return d.Title
	case events.TaskUpdated:
		return joinChanges(d.Title, taskState(d.Done), fieldName("assignee", d.AssigneeID), fieldOrNone("due time", d.DueAt))
	case events.EvidenceUnfiled:
		return d.Reason
	case events.HypothesisAdded:
		return d.Title
	case events.HypothesisUpdated:
		return joinChanges(fieldAndValue("title", d.Title), fieldName("description", d.Description), fieldAndValue("status", d.Status),
			fieldAndValue("reliability", d.SourceReliability), fieldAndValue("credibility", d.InformationCredibility), fieldName("tags", d.Tags),
			fieldName("supporting evidence", d.Supporting), fieldName("refuting evidence", d.Refuting))
	case events.NoteAdded:
		return truncate.RunesThenEllipsis(strings.Join(strings.Fields(d.Content), " "), excerptLength)
	case events.EvidenceRelinked:
		return d.LinkType
	case events.IngestRefused:
		return d.Reason
	}
	return ""
}

// fieldName mentions a field that an update set.
func fieldName[T any](field string, value *T) string {
	if value == nil {
		return ""
	}
	return field
}

// fieldAndValue mentions a field that an update set, with its value.
func fieldAndValue[T any](field string, value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(field, " to ", *value)
}

// fieldOrNone is [fieldAndValue] for a field that an empty text clears.
func fieldOrNone(field string, value *string) string {
	if value != nil && *value == "" {
		return field + " to none"
	}
	return fieldAndValue(field, value)
}

func taskState(done *bool) string {
	switch {
	case done == nil:
		return ""
	case *done:
		return "done"
	}
	return "reopened"
}

func joinChanges(mentions ...string) string {
	return strings.Join(slices.DeleteFunc(mentions, func(m string) bool { return m == "" }), ", ")
}

// output is one kind of thing that one ingest or job put into one investigation.
type output struct{ investigation, action, sourceType, sourceID string }

// outputs are the counts that an append has yet to add to the timeline.
type outputs map[output]*outputCount

type outputCount struct {
	first event
	n     int64
}

func (o *outputs) count(e event, of output) {
	if counted := (*o)[of]; counted != nil {
		counted.n++
		return
	}
	if *o == nil {
		*o = outputs{}
	}
	(*o)[of] = &outputCount{first: e, n: 1}
}

// writeOutputs adds to the row that the first event made, so the rows do not depend on where a batch happened to flush.
func (b *batch) writeOutputs() {
	for of, counted := range b.outputs {
		e := counted.first
		b.exec(`INSERT INTO timeline AS t (investigation, sequence, time, count, action, actor_kind, actor_id, actor_name, target_type, target_id, output)
			SELECT id, $3, $4, $5, $6, $7, $8, $9, $10, $11, true FROM investigation WHERE id = $1 AND tenant = $2
			ON CONFLICT (investigation, target_id, action) WHERE output DO UPDATE SET count = t.count + excluded.count`,
			of.investigation, e.Tenant, e.Sequence, e.Time, counted.n, of.action,
			e.Actor.Kind, stix.Printable(e.Actor.ID), stix.Printable(e.Actor.Name), of.sourceType, of.sourceID)
	}
	b.outputs = nil
}
