package queue

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// maxSightingCount is the most that STIX allows.
const maxSightingCount = 999_999_999

// Evidence is what an alert has to show.
type Evidence struct {
	Subject
	AlertID, Title, IndicatorID              string
	RuleVersion                              int
	Count                                    int64
	FirstSeen, LastSeen, OpenedAt, MatchedAt time.Time
	TLP                                      stix.TLP
	// Records are its examples from logs, and ObjectIDs those that are in the workspace already.
	Records, ObjectIDs []string
	// AnalysisID is the upload that opened the alert of a sample, whose results are all its evidence.
	AnalysisID string
}

// Objects returns what the workspace lacks of the evidence: the hit of a rule, a sighting, and the records.
// The same alert gives the same ids, and after more matches newer versions.
func (e Evidence) Objects() []author.Object {
	level := max(e.TLP, stix.Amber)
	var objects []author.Object
	add := func(kind string, identity ...string) author.Object {
		object := author.New(author.ID(kind, append(identity, e.AlertID)...), e.OpenedAt).
			With("modified", author.Timestamp(e.MatchedAt)).With("x_alert_id", e.AlertID).
			With(stix.OriginProperty, stix.Sensor).Marked(level)
		objects = append(objects, object)
		return object
	}
	sighted := e.IndicatorID
	if e.RuleID != "" {
		sighted = add("x-rule-hit").With("name", e.Title).With("rule_id", e.RuleID).With("rule_version", e.RuleVersion).ID()
	}
	add("sighting").With("sighting_of_ref", sighted).With("description", e.Title).With("count", min(e.Count, maxSightingCount)).
		With("first_seen", author.Timestamp(e.FirstSeen)).With("last_seen", author.Timestamp(e.LastSeen))
	for i, record := range e.Records {
		number := strconv.Itoa(i + 1)
		add("x-log-event", number).With("name", "Record "+number+": "+e.Title).With("fields", fieldsOf(record))
	}
	return objects
}

// fieldsOf keeps a record that is no JSON object, or was cut short, as the field message.
func fieldsOf(record string) any {
	// Its brackets bound its depth, which must leave it within the limit of an ingest.
	const maxBrackets = 32
	brackets := strings.Count(record, "{") + strings.Count(record, "[")
	if fields := jsontext.Value(record); brackets <= maxBrackets && fields.IsValid() && fields.Kind() == '{' {
		return fields
	}
	return author.Object{"message": record}
}
