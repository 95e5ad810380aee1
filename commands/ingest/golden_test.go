package ingest

import (
	"bytes"
	"io"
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
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(golden.File(t, form+".json"))), nil }
		for entry, err := range entries(open, events.IngestRequested{Body: form, Form: form, ObjectLimit: 1 << 10}, 0) {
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
