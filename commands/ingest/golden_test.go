package ingest

import (
	"bytes"
	"slices"
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/testkit/golden"
)

// A body is stored as it was sent, and its event names the form by which any later release must read it.
func TestEveryStoredFormOfABodyIsRead(t *testing.T) {
	want := []string{string(golden.File(t, "object.json"))}
	for _, form := range []string{"bundle", "array", "object"} {
		var got []string
		body := bytes.NewReader(golden.File(t, form+".json"))
		for entry, err := range entries(body, events.IngestRequested{Form: form, ObjectLimit: 1 << 10}, 0) {
			if err != nil || entry.Rejection != nil {
				t.Fatalf("%s: %v, %v", form, err, entry.Rejection)
			}
			got = append(got, string(entry.Object.Raw()))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s is read as %q", form, got)
		}
	}
}
