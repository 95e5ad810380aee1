package sample

import (
	"testing"

	"github.com/custody/custody/internal/samples/detonate"
	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/samples/static"
	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/internal/testkit/golden"
)

func TestFindingsKeepTheirStoredForm(t *testing.T) {
	blobs, err := blob.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	stored := func(findings any) ([]byte, error) {
		hash, err := (&Commands{blobs: blobs}).storeFindings(t.Context(), findings)
		if err != nil {
			return nil, err
		}
		return blobs.Get(t.Context(), hash)
	}
	golden.JSON[static.Report](t, "static_report", stored)
	golden.JSON[document.Content](t, "content", stored)
	golden.JSON[detonate.Behaviour](t, "behaviour", stored)
}
