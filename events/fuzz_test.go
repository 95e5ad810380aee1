package events_test

import (
	"bytes"
	"reflect"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/custody/custody/events"
)

func FuzzTypedTextSurvivesALeaf(f *testing.F) {
	f.Add("ana", "acme", "a note", int64(0))
	f.Add(`","data":`, `,"data":{`, "}\n\u2028\x00", int64(1)<<62)
	f.Add("\xff", "", "", int64(1))
	f.Fuzz(func(t *testing.T, name, tenant, content string, revision int64) {
		envelope := events.Envelope{Time: time.Unix(0, 0).UTC(), Actor: events.Actor{Name: name}, Tenant: tenant, Last: true}
		note := events.NoteAdded{Content: content}
		batch, err := events.Encode(envelope, []events.Event{note})
		if writable := utf8.ValidString(name) && utf8.ValidString(tenant) && utf8.ValidString(content); (err == nil) != writable {
			t.Fatalf("got %v", err)
		} else if !writable {
			return
		}
		stored := batch[0]
		stored.Stream, stored.Revision = events.LogStream, revision
		leaf := stored.AppendLeaf(nil)
		parsed, ok := events.ParseLeaf(leaf)
		if !ok || !reflect.DeepEqual(parsed, stored) || bytes.Contains(leaf, []byte("\n")) {
			t.Fatalf("%s reads as %+v", leaf, parsed)
		}
		if got, err := events.Decode(parsed); err != nil || got.Event != events.Event(note) || !reflect.DeepEqual(got.Envelope, envelope) {
			t.Fatalf("%s decodes as %+v, %v", leaf, got, err)
		}
	})
}

func FuzzALeafIsRefusedOrStable(f *testing.F) {
	const head = `{"stream":"s","revision":1,"id":"0b7a1c52-55f1-4f0e-9a57-3c1d7e20aa01","type":"note.added.v1","metadata":`
	f.Add([]byte(head + `{"time":"2026-01-31T09:30:00.000000Z","last":"true","blobs":"sample:a,b"},"data":{"content":"x"}}`))
	f.Add([]byte(head + `null,"data":}`))
	f.Fuzz(func(t *testing.T, leaf []byte) {
		stored, ok := events.ParseLeaf(leaf)
		if !ok {
			return
		}
		if again, ok := events.ParseLeaf(stored.AppendLeaf(nil)); !ok || !reflect.DeepEqual(again, stored) {
			t.Fatalf("%+v reads back as %+v", stored, again)
		}
		if e, err := events.Decode(stored); err == nil && e.Event.Type() != stored.Type {
			t.Fatalf("%s decodes as %s", stored.Type, e.Event.Type())
		}
	})
}
