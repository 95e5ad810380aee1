package compound_test

import (
	"bytes"
	"testing"

	"github.com/custody/custody/internal/samples/document/compound"
	"github.com/custody/custody/internal/testkit/documents"
)

func FuzzOpen(f *testing.F) {
	f.Add(documents.Compound(map[string][]byte{"Short": []byte("a"), "Storage/Long": bytes.Repeat([]byte("b"), 4096)}))
	f.Fuzz(func(t *testing.T, data []byte) {
		root, err := compound.Open(data)
		if err != nil {
			return
		}
		total := 0
		for entries := root.Children; len(entries) > 0; entries = entries[1:] {
			stream, _ := entries[0].Read()
			total, entries = total+len(stream), append(entries, entries[0].Children...)
		}
		if total > len(data) {
			t.Errorf("%d bytes gave streams of %d", len(data), total)
		}
	})
}
