package events_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
)

// A golden file is the data of one event as a release stored it, with every field set.
// It is never edited: a field added later goes on a further line.
func TestEveryTypeReadsAndWritesItsGoldenData(t *testing.T) {
	for _, name := range events.Types() {
		t.Run(name, func(t *testing.T) {
			golden, err := os.ReadFile(filepath.Join("testdata", name+".jsonl"))
			if err != nil {
				t.Fatalf("every type needs a golden file: %v", err)
			}
			set := map[string]bool{}
			for line := range bytes.Lines(golden) {
				line = bytes.TrimSpace(line)
				recorded, err := events.Decode(events.Stored{Type: name, Metadata: []byte(goldenEnvelope), Data: line})
				if err != nil {
					t.Fatal(err)
				}
				if again, err := events.Marshal(recorded.Event); err != nil || !bytes.Equal(again, line) {
					t.Errorf("stored %s\nwritten again as %s (%v)", line, again, err)
				}
				for field, value := range reflect.ValueOf(recorded.Event).Fields() {
					set[field.Name] = set[field.Name] || !value.IsZero()
				}
			}
			for field, isSet := range set {
				if !isSet {
					t.Errorf("no golden line sets %s", field)
				}
			}
		})
	}
}

func TestNoGoldenTypeIsEverDropped(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join("testdata", "*.jsonl"))
	if len(files) != len(events.Types()) {
		t.Errorf("%d golden files for %d types", len(files), len(events.Types()))
	}
}

const goldenEnvelope = `{"time":"2026-01-02T03:04:05.678900Z","actor_kind":"user","actor_id":"u1","actor_name":"zoë",` +
	`"tenant":"default","correlation_id":"c1","causation_id":"e0","last":"true","blobs":"evidence:ab"}`

func TestEnvelopeMarksOnlyTheLastEventAndNamesBlobs(t *testing.T) {
	envelope := events.Envelope{
		Time:  time.Date(2026, 1, 2, 3, 4, 5, 678900000, time.UTC),
		Actor: events.Actor{Kind: "user", ID: "u1", Name: "zoë"}, Tenant: "default", CorrelationID: "c1", CausationID: "e0",
	}
	stored, err := events.Encode(envelope, []events.Event{events.IngestRepeated{}, events.IngestRequested{Body: "ab"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := string(stored[1].Metadata); got != goldenEnvelope {
		t.Errorf("envelope = %s", got)
	}
	if first, err := events.DecodeEnvelope(stored[0].Metadata); err != nil || !reflect.DeepEqual(first, envelope) {
		t.Errorf("first envelope = %+v, %v", first, err)
	}
	if stored[0].ID == stored[1].ID {
		t.Error("two events share an id")
	}
}

func TestForeignJSONKeepsItsEscapesAndDigits(t *testing.T) {
	const object = `{"a":"\u00e9\/<\u0000>","n":1e200000,"big":12345678901234567890123}`
	data, err := events.Marshal(events.IngestDecided{Object: jsontext.Value(object)})
	if err != nil || !strings.Contains(string(data), object) {
		t.Errorf("data = %s, %v", data, err)
	}
}

func TestLeavesAndTheirRootNeverChange(t *testing.T) {
	first := events.Stored{
		Stream: "custody.log", ID: uuid.MustParse("00000000-0000-4000-8000-000000000001"), Type: "log.created.v1",
		Metadata: []byte(`{"last":"true"}`), Data: []byte(`{"name": "\u0061<"}`),
	}
	second := first
	second.Revision = 1
	const leaf = `{"stream":"custody.log","revision":0,"id":"00000000-0000-4000-8000-000000000001","type":"log.created.v1",` +
		`"metadata":{"last":"true"},"data":{"name": "\u0061<"}}`
	if got := string(first.AppendLeaf(nil)); got != leaf {
		t.Errorf("leaf = %s", got)
	}
	root := tlog.NodeHash(tlog.RecordHash(first.AppendLeaf(nil)), tlog.RecordHash(second.AppendLeaf(nil)))
	if got := base64.StdEncoding.EncodeToString(root[:]); got != "CRbfp/fjSWAueYW9zd9mqZ5G2+5WbtrOCpnGh0DPFqk=" {
		t.Errorf("root = %s", got)
	}
}

func TestAnUnknownTypeAsksForAnUpgrade(t *testing.T) {
	_, err := events.Decode(events.Stored{Type: "user.created.v99", Metadata: []byte(goldenEnvelope), Data: []byte(`{}`)})
	if _, ok := errors.AsType[*events.UnknownTypeError](err); !ok || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("error = %v", err)
	}
}
