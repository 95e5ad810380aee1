package alert

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/detection/severity"
	"github.com/custody/custody/internal/platform/truncate"
)

const (
	// appendBytes keeps an append under the store's limit, even with its last finding at the largest.
	appendBytes = 512 << 10
	// findingsAtOnce is how many one decision looks at.
	findingsAtOnce = 1000
	maxTitleBytes  = 300
)

// Raise opens an alert for each finding, or adds it to the one that is open. It returns the ids of the alerts that hold
// the findings, each once and in order, whether they were counted now or before. So after a failure, call it again.
func (c *Commands) Raise(ctx context.Context, by auth.Principal, findings []Finding) (alertIDs []string, err error) {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity == "informational" })
	// If the hour's alerts run out, the gravest have had theirs.
	slices.SortStableFunc(findings, func(a, b Finding) int { return severity.Rank(b.severity()) - severity.Rank(a.severity()) })
	for len(findings) > 0 {
		next := findings[:min(len(findings), findingsAtOnce)]
		part := queue.Part{Since: commands.Now().Add(-time.Hour)}
		for _, f := range next {
			part.Matches = append(part.Matches, f.key())
		}
		var held []string
		err := c.decide(ctx, by, part, func(state queue.State) (batch []events.Event, _ error) {
			batch, held = raise(state, by.Tenant, next, c.perHour)
			return batch, nil
		})
		if err != nil {
			return nil, err
		}
		alertIDs, findings = append(alertIDs, held...), findings[len(held):]
	}
	slices.Sort(alertIDs)
	return slices.Compact(alertIDs), nil
}

// raise decides as many of the findings as fit in one append, and returns the alert of each of those.
func raise(state queue.State, tenant string, findings []Finding, perHour int) (batch []events.Event, alertIDs []string) {
	open := map[queue.Subject]queue.Alert{}
	for _, a := range state.Alerts {
		open[a.Subject] = a
	}
	counted := map[queue.Match]string{}
	var added events.AlertsMatched
	var size int
	for _, f := range findings {
		key := f.key()
		if id := cmp.Or(state.Counted[key], counted[key]); id != "" {
			alertIDs = append(alertIDs, id)
			continue
		}
		a, isOpen := open[key.Subject]
		overflows := !isOpen && state.Opened >= perHour
		if overflows {
			a, isOpen = open[queue.Subject{}]
			f.Examples = f.Examples[:min(len(f.Examples), 1)]
		} else {
			a.Subject = key.Subject
		}
		if !isOpen {
			a.ID = alertID(tenant, key)
		}
		match := f.match(a)
		switch {
		case isOpen:
			added.Matches = append(added.Matches, match)
		case overflows:
			batch = append(batch, overflowOpened(match, perHour))
		default:
			batch = append(batch, f.opened(match))
			state.Opened++
		}
		a.Examples += len(match.Examples)
		open[a.Subject], counted[key] = a, a.ID
		alertIDs = append(alertIDs, a.ID)
		if size += storedSize(match, isOpen); size > appendBytes {
			break
		}
	}
	if len(added.Matches) > 0 {
		batch = append(batch, added)
	}
	return batch, alertIDs
}

// alertID names an alert after its first match, which counts only once.
func alertID(tenant string, first queue.Match) string {
	cause := []string{tenant, first.OriginID, strconv.Itoa(first.Segment), first.RuleID, first.Value}
	return commands.DerivedID(strings.Join(cause, "\n"), "alert")
}

// storedSize is the most that a match adds to an append, as an event of its own unless it is added to an open alert.
func storedSize(match events.AlertMatch, added bool) int {
	// What cannot be encoded is refused by the append.
	encoded, _ := events.Marshal(events.AlertsMatched{Matches: []events.AlertMatch{match}})
	if added {
		return len(encoded)
	}
	return len(encoded) + 3<<10
}

func (f Finding) key() queue.Match {
	return queue.Match{
		Subject:  queue.Subject{Value: storable(f.Value), RuleID: f.RuleID, Sample: f.Sample},
		OriginID: cmp.Or(f.BatchID, f.IngestID, f.AnalysisID), Segment: f.Segment,
	}
}

func (f Finding) severity() string { return cmp.Or(f.Severity, severity.Default) }

func (f Finding) match(to queue.Alert) events.AlertMatch {
	match := events.AlertMatch{
		AlertID: to.ID, Value: storable(f.Value), RuleID: f.RuleID, Sample: f.Sample,
		BatchID: f.BatchID, Segment: f.Segment, IngestID: f.IngestID, AnalysisID: f.AnalysisID,
		Count: f.Count, FirstSeen: storedTime(f.FirstSeen), LastSeen: storedTime(f.LastSeen), TLP: f.TLP.String(),
	}
	for _, record := range f.Examples[:min(len(f.Examples), MaxExamples-to.Examples)] {
		match.Examples = append(match.Examples, truncate.Bytes(storable(record), MaxExampleBytes))
	}
	match.ObjectIDs = f.objectIDs[:min(len(f.objectIDs), len(match.Examples))]
	return match
}

func (f Finding) opened(match events.AlertMatch) events.AlertOpened {
	opened := events.AlertOpened{
		AlertMatch: match, Kind: events.AlertOfRule, Title: f.RuleName, Severity: f.severity(),
		IndicatorID: f.IndicatorID, KnownSince: storedTime(f.KnownSince), RuleVersion: f.RuleVersion, Retroactive: f.Retroactive,
	}
	switch {
	case f.Sample != "":
		opened.Kind, opened.Title = events.AlertOfSample, truncate.Bytes(f.SampleName, maxTitleBytes)+" is malicious"
	case f.RuleID == "":
		opened.Kind, opened.Title = events.AlertOfIndicator, truncate.Bytes(match.Value, maxTitleBytes)+" was seen"
	}
	return opened
}

func overflowOpened(match events.AlertMatch, perHour int) events.AlertOpened {
	return events.AlertOpened{
		AlertMatch: match, Kind: events.AlertOfOverflow, Severity: "high",
		Title: "More matched than the " + strconv.Itoa(perHour) + " new alerts of an hour",
	}
}

func storedTime(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }

// storable replaces what JSON or Postgres would refuse.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
