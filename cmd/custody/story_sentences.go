package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/events"
)

// sentence words one event, and remembers the names that it gives.
func (s *story) sentence(e events.Recorded) string {
	by := who(e.Actor)
	for _, tell := range []func(events.Event, string) string{s.ofIntel, s.ofSightings, s.ofCasework, s.ofRuns} {
		if sentence := tell(e.Event, by); sentence != "" {
			return sentence
		}
	}
	return s.byType(e)
}

func (s *story) ofIntel(e events.Event, by string) string {
	switch d := e.(type) {
	case events.IngestRequested:
		s.senders[d.IngestID] = by
		if d.SourceID != "" {
			s.senders[d.IngestID] = s.call("source", d.SourceID)
		}
		return fmt.Sprintf("Ingest %s came from %s, with %s.", word(d.IngestID), s.senders[d.IngestID], counted(d.Entries, "item"))
	case events.IngestDecided:
		return s.arrival(d, by)
	case events.IngestWithdrawn:
		return fmt.Sprintf("Withdrawn by %s, which no longer lists: %s.", cmp.Or(s.senders[d.IngestID], s.ingest(d.IngestID)), s.objects(d.ObjectIDs))
	case events.RetractionMade:
		what := s.ingest(d.IngestID)
		if d.SourceID != "" {
			what = "all that came from " + s.call("source", d.SourceID)
		}
		s.names[d.RetractionID] = "of " + what
		return fmt.Sprintf("%s retracted %s%s", by, what, because(d.Reason))
	case events.RetractionApplied:
		return fmt.Sprintf("The objects of events %d to %d were judged again, for the %s.", d.First, d.Last, s.call("retraction", d.RetractionID))
	case events.RetractionUndone:
		return fmt.Sprintf("%s undid the %s.", by, s.call("retraction", d.RetractionID))
	}
	return ""
}

func (s *story) arrival(d events.IngestDecided, by string) string {
	var object map[string]jsontext.Value
	_ = json.Unmarshal(d.Object, &object) // the event need not hold its object
	s.name(d.ObjectID, cmp.Or(memberText(object["pattern"]), memberText(object["value"]), memberText(object["name"])))
	sentence := "The " + s.object(d.ObjectID) + " arrived"
	if sender := s.senders[d.IngestID]; sender != "" {
		sentence += " from " + sender
	} else {
		sentence += fmt.Sprintf(" in %s, on behalf of %s", s.ingest(d.IngestID), by)
	}
	switch {
	case d.SameAs != 0 && s.told[d.SameAs]:
		sentence += fmt.Sprintf(", unchanged since event %d", d.SameAs)
	case d.SameAs != 0:
		sentence += fmt.Sprintf(", unchanged since event %d, which is not in this extract", d.SameAs)
	case d.ObjectBlob != "":
		sentence += ", as the blob " + word(d.ObjectBlob) + ", which is not in this extract"
	case object["revoked"].Kind() == 't':
		sentence += ", marked as revoked"
	}
	if d.Outcome == events.Rejected {
		sentence += ", and was rejected"
	} else if d.Link != nil {
		sentence += ", and was filed into " + s.call("investigation", d.Link.InvestigationID)
	}
	for _, warning := range d.Warnings {
		sentence += ". Warning: " + quoted(warning.Message)
	}
	return sentence + "."
}

func (s *story) ingest(id string) string { return s.fromSender("ingest", id) }

func (s *story) fromSender(noun, id string) string {
	if sender := s.senders[id]; sender != "" {
		return s.call(noun, id) + " from " + sender
	}
	return s.call(noun, id)
}

// object calls an object by the type that its id starts with.
func (s *story) object(id string) string {
	if kind, _, typed := strings.Cut(id, "--"); typed && s.names[id] != "" {
		return s.call(word(kind), id)
	}
	return s.call("object", id)
}

func (s *story) objects(ids []string) string {
	return listed(ids, func(id string) bool { return s.names[id] != "" || id == s.scope.Subject }, s.object)
}

func (s *story) ofSightings(e events.Event, by string) string {
	switch d := e.(type) {
	case events.LogBatchReceived:
		s.senders[d.BatchID] = by
		return fmt.Sprintf("%s sent the %s.", by, s.call("batch of logs", d.BatchID))
	case events.LogSegmentMatched:
		return fmt.Sprintf("Part %d of the %s was searched: %s; matches of values: %d, of rules: %d.",
			d.Segment+1, s.call("batch of logs", d.BatchID), counted(int(d.Records), "record"), d.IndicatorMatches, d.RuleMatches)
	case events.AlertOpened:
		s.name(d.AlertID, d.Title)
		sentence := fmt.Sprintf("%s. That opened the %s, of severity %s", s.sighting(d.AlertMatch), s.call("alert", d.AlertID), word(d.Severity))
		if d.Retroactive {
			sentence += "; it was seen before its indicator was known"
		}
		return sentence + "."
	case events.AlertsMatched:
		concerns := func(m events.AlertMatch) bool {
			return s.names[m.AlertID] != "" || m.AlertID == s.scope.Subject || (m.Value != "" && m.Value == s.scope.Value)
		}
		return listed(d.Matches, concerns, func(m events.AlertMatch) string {
			return s.sighting(m) + ", which added to the " + s.call("alert", m.AlertID)
		}) + "."
	case events.AlertUpdated:
		return s.alertUpdate(d, by)
	case events.AlertInvestigated:
		return fmt.Sprintf("%s took the %s into %s.", by, s.call("alert", d.AlertID), s.call("investigation", d.InvestigationID))
	case events.RuleHit:
		return fmt.Sprintf("Version %d of %s matched: %s.", d.Version, s.call("rule", d.RuleID), s.objects(d.ObjectIDs))
	}
	return ""
}

func (s *story) sighting(m events.AlertMatch) string {
	what := "The value " + quoted(m.Value)
	if m.RuleID != "" {
		what = "A match of " + s.call("rule", m.RuleID)
	} else if m.Sample != "" {
		what = "The sample " + word(m.Sample)
	}
	where := s.fromSender("the batch of logs", m.BatchID)
	if m.IngestID != "" {
		where = s.ingest(m.IngestID)
	} else if m.AnalysisID != "" {
		where = s.call("the upload", m.AnalysisID)
	}
	when := m.FirstSeen.UTC().Format(time.RFC3339)
	if last := m.LastSeen.UTC().Format(time.RFC3339); last != when {
		when += " to " + last
	}
	return fmt.Sprintf("%s was seen %s in %s, dated %s", what, counted(m.Count, "time"), where, when)
}

func (s *story) alertUpdate(d events.AlertUpdated, by string) string {
	changed := func(field string) bool { return slices.Contains(d.Changes, field) }
	verb := "updated"
	switch {
	case changed("status") && d.Status == events.AlertNew:
		verb = "set back to new"
	case changed("status"):
		verb = word(d.Status)
	case len(d.Changes) == 0:
		verb = "added a note to"
	}
	sentence := fmt.Sprintf("%s %s the %s", by, verb, s.call("alert", d.AlertID))
	if changed("resolution") && d.Resolution != "" {
		sentence += " as " + word(d.Resolution)
	}
	if changed("assignee_id") && d.AssigneeID != "" {
		sentence += ", and assigned it to " + s.call("user", d.AssigneeID)
	} else if changed("assignee_id") {
		sentence += ", and left it to nobody"
	}
	return sentence + because(d.Note)
}

func (s *story) ofCasework(e events.Event, by string) string {
	switch d := e.(type) {
	case events.NoteAdded:
		return fmt.Sprintf("%s added a note to %s%s", by, s.call("investigation", d.InvestigationID), because(d.Content))
	case events.InvestigationSeeded:
		seeds := listed(d.Seeds, func(seed events.Seed) bool { return seed.Value == s.scope.Value },
			func(seed events.Seed) string { return quoted(seed.Value) })
		return fmt.Sprintf("%s seeded %s with: %s.", by, s.call("investigation", d.InvestigationID), seeds)
	case events.EvidenceFiled:
		return fmt.Sprintf("%s filed the %s into %s.", by, s.object(d.ObjectID), s.call("investigation", d.InvestigationID))
	case events.EvidenceRelinked:
		return fmt.Sprintf("%s marked the %s as %s in %s.", by, s.object(d.ObjectID), word(d.LinkType), s.call("investigation", d.InvestigationID))
	case events.EvidenceUnfiled:
		return fmt.Sprintf("%s took the %s out of %s%s", by, s.object(d.ObjectID), s.call("investigation", d.InvestigationID), because(d.Reason))
	case events.CorrelationLinked:
		return fmt.Sprintf("Correlation filed the %s into %s, by %s.", s.object(d.ObjectID), s.call("investigation", d.InvestigationID), word(d.Reason))
	case events.SampleAccepted:
		s.name(d.AnalysisID, d.Name)
		return fmt.Sprintf("%s submitted the %s, with the SHA-256 %s.", by, s.call("sample", d.AnalysisID), word(d.SHA256))
	}
	return ""
}

func (s *story) ofRuns(e events.Event, by string) string {
	switch d := e.(type) {
	case events.EngagementAuthorized:
		return fmt.Sprintf("%s authorised gated steps until %s, with the token %s, for the operator %s.",
			by, d.ExpiresAt.UTC().Format(time.RFC3339), word(d.TokenID), quoted(d.Operator))
	case events.EngagementKilled:
		return fmt.Sprintf("%s threw the kill switch%s", by, because(d.Reason))
	case events.RunQueued:
		s.name(d.RunID, d.ScenarioName)
		kind := "run"
		if d.DryRun {
			kind = "dry run"
		}
		return fmt.Sprintf("%s queued the %s, of %s.", by, s.call(kind, d.RunID), counted(len(d.TechniqueIDs), "technique"))
	case events.StepAuthorized:
		return fmt.Sprintf("The gates were open for %s of the %s, with the token %s.", word(d.TechniqueID), s.call("run", d.RunID), word(d.TokenID))
	case events.StepStarted:
		return fmt.Sprintf("Step %d of the %s started: %s.", d.Step, s.call("run", d.RunID), word(d.TechniqueID))
	case events.StepFinished:
		return fmt.Sprintf("Step %d of the %s ended as %s%s", d.Step, s.call("run", d.RunID), word(d.Status), because(d.Error))
	case events.AlertReported:
		return fmt.Sprintf("%s reported that %s detected %s of the %s.", by, quoted(d.Source), word(d.TechniqueID), s.call("run", d.RunID))
	}
	return ""
}
