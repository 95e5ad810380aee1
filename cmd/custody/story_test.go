package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/pack"
)

var storyTime = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// storyOf returns the lines for events that one user caused, with the sequences 1, 2 and so on.
func storyOf(t *testing.T, user string, history ...events.Event) []string {
	t.Helper()
	stored, err := events.Encode(events.Envelope{Time: storyTime, Actor: events.Actor{Kind: "user", Name: user}}, history)
	if err != nil {
		t.Fatal(err)
	}
	s := newStory()
	for i, e := range stored {
		s.add(pack.Scope{Value: "bad.example"}, pack.Proved{Sequence: int64(i + 1), Event: e})
	}
	return s.lines
}

func TestTheStoryOfAValue(t *testing.T) {
	seen := events.AlertMatch{AlertID: "a1", Value: "bad.example", BatchID: "b1", Count: 2, FirstSeen: storyTime, LastSeen: storyTime}
	lines := storyOf(t, "analyst",
		events.SourceCreated{SourceID: "s1", SourceSettings: events.SourceSettings{Name: "Feed", Enabled: true}},
		events.IngestRequested{IngestID: "i1", SourceID: "s1", Entries: 1},
		events.IngestDecided{IngestID: "i1", ObjectID: "domain-name--1", Object: jsontext.Value(`{"value":"bad.example"}`)},
		events.IngestDecided{IngestID: "i2", ObjectID: "domain-name--1", SameAs: 3},
		events.LogBatchReceived{BatchID: "b1"},
		events.AlertOpened{AlertMatch: seen, Title: "bad.example", Severity: "high"},
		events.AlertsMatched{Matches: []events.AlertMatch{{AlertID: "a2", Value: "other.example"}, seen}},
		events.AlertUpdated{AlertID: "a1", Status: "closed", Resolution: "benign", Note: "Ours.", Changes: []string{"status", "resolution"}},
		events.IngestWithdrawn{IngestID: "i1", ObjectIDs: []string{"domain-name--2", "domain-name--1"}},
		events.RetractionMade{RetractionID: "r1", SourceID: "s1", Reason: "poisoned"},
		events.RetractionUndone{RetractionID: "r1"},
	)
	const sighting = `The value "bad.example" was seen 2 times in the batch of logs b1 from user analyst, dated 2026-03-04T12:00:00Z`
	for i, want := range []string{
		`1  2026-03-04T12:00:00Z  source.created         Source "Feed": created by user analyst, with enabled true.`,
		`Ingest i1 came from source "Feed", with 1 item.`,
		`The domain-name "bad.example" arrived from source "Feed".`,
		`The domain-name "bad.example" arrived in ingest i2, on behalf of user analyst, unchanged since event 3.`,
		`User analyst sent the batch of logs b1.`,
		sighting + `. That opened the alert "bad.example", of severity high.`,
		sighting + `, which added to the alert "bad.example"; and 1 more.`,
		`User analyst closed the alert "bad.example" as benign: "Ours."`,
		`Withdrawn by source "Feed", which no longer lists: domain-name "bad.example"; and 1 more.`,
		`User analyst retracted all that came from source "Feed": "poisoned"`,
		`User analyst undid the retraction of all that came from source "Feed".`,
	} {
		if !strings.HasSuffix(lines[i], " "+want) {
			t.Errorf("want %s\n got %s", want, lines[i])
		}
	}
}

func TestUsersTextCannotDriveATerminalOrForgeALine(t *testing.T) {
	const text = "\x1b[2J\u009b\u202e\"\n      9  forged"
	for _, line := range storyOf(t, text,
		events.InvestigationCreated{InvestigationID: text, Title: text},
		events.NoteAdded{InvestigationID: text, Content: text},
		events.ObjectTagged{ObjectID: text, Tags: []string{text}},
		events.AlertUpdated{AlertID: text, Status: text, Note: strings.Repeat(text, 1000), Changes: []string{"status"}},
	) {
		if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) || len(line) > 2000 {
			t.Errorf("%q", line)
		}
	}
}

func TestEveryTypeOfEventIsTold(t *testing.T) {
	stored, err := events.Encode(events.Envelope{Time: storyTime}, []events.Event{events.EngagementLifted{}})
	if err != nil {
		t.Fatal(err)
	}
	tell := func(eventType string, data []byte) string {
		s := newStory()
		s.add(pack.Scope{}, pack.Proved{Event: events.Stored{Type: eventType, Metadata: stored[0].Metadata, Data: data}})
		return s.lines[0]
	}
	for _, eventType := range events.Types() {
		examples, err := os.ReadFile("../../events/testdata/" + eventType + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		for data := range bytes.Lines(examples) {
			line := tell(eventType, data)
			if strings.Contains(line, "cannot read") || strings.Contains(line, "%!") {
				t.Errorf("%s is told as %s", eventType, line)
			}
		}
	}
	if line := tell("future.made.v9", []byte("{}")); !strings.Contains(line, "future.made") || !strings.Contains(line, "cannot read") {
		t.Errorf("a newer release's event is told as %s", line)
	}
}

func TestALateAlertOnASampleTellsOfNoRecords(t *testing.T) {
	upload := events.AlertMatch{AlertID: "a1", Sample: "ab12", AnalysisID: "u1", Count: 1}
	line := storyOf(t, "analyst", events.AlertOpened{AlertMatch: upload, Severity: "high", Retroactive: true})[0]
	if !strings.HasSuffix(line, "of severity high; it was seen before its indicator was known.") {
		t.Error(line)
	}
}
