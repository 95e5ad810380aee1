package report

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/internal/testkit/golden"
	"github.com/custody/custody/queries"
)

// encodeSections is how Draft encodes, as TestADraftIsStoredInTheGoldenForms shows.
func encodeSections(sections any) ([]byte, error) {
	return json.Marshal(sections, json.Deterministic(true))
}

func TestSectionsKeepTheirStoredForm(t *testing.T) {
	golden.JSON[report.Sections](t, "sections", encodeSections)
}

func TestADraftIsStoredInTheGoldenForms(t *testing.T) {
	blobs, frozen := openBlobs(t), golden.File(t, "objects")
	d := dossier.Dossier{Title: "Zoë's <case>"}
	for _, body := range bytes.Split(frozen, []byte("\n"))[1:] {
		var object struct {
			ID   string `json:"id"`
			Type string `json:"type"`
		}
		if err := json.Unmarshal(body, &object); err != nil {
			t.Fatal(err)
		}
		d.Items = append(d.Items, dossier.Item{ID: object.ID, Type: object.Type, Body: body, TLP: stix.NoTLP})
	}
	asked := events.ReportRequested{TLP: "amber", ReportType: string(report.Tactical)}
	drafted, sections, err := New(nil, blobs, nil).Draft(t.Context(), asked, d, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := encodeSections(sections)
	if err != nil {
		t.Fatal(err)
	}
	for hash, want := range map[string][]byte{drafted.ObjectsBlob: frozen, drafted.SectionsBlob: encoded} {
		if got, err := blobs.Get(t.Context(), hash); err != nil || !bytes.Equal(got, want) {
			t.Errorf("stored %s (%v)\nwant %s", got, err, want)
		}
	}
}

func TestAStoredReportStillOpens(t *testing.T) {
	blobs := openBlobs(t)
	put := func(data []byte) string {
		hash, err := blobs.Put(t.Context(), data)
		if err != nil {
			t.Fatal(err)
		}
		return hash
	}
	sections, _, _ := bytes.Cut(golden.File(t, "sections.jsonl"), []byte("\n"))
	frozen, published := golden.File(t, "objects"), golden.File(t, "published.md")
	r := queries.Report{
		ReportSummary: queries.ReportSummary{TLP: "amber", Type: "tactical", SHA256: put(published), PublishedAt: new(time.Now())},
		SectionsBlob:  put(sections), ObjectsBlob: put(frozen),
	}
	reader := queries.New(nil, nil, blobs, nil, nil)

	var markdown, bundle strings.Builder
	if err := reader.WriteReportMarkdown(t.Context(), &markdown, r); err != nil || markdown.String() != string(published) {
		t.Errorf("the published report reads %q, %v", &markdown, err)
	}
	if err := reader.WriteReportBundle(t.Context(), &bundle, r); err != nil {
		t.Fatal(err)
	}
	for part := range strings.SplitSeq(string(frozen), "\n") {
		if !strings.Contains(bundle.String(), strings.Trim(part, "[]")) {
			t.Errorf("the bundle lacks %s:\n%s", part, &bundle)
		}
	}
}

func openBlobs(t *testing.T) *blob.Store {
	blobs, err := blob.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return blobs
}
