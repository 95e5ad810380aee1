package ingest

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/ingest"
)

// previewJSON is a receipt without an ingest.
type previewJSON struct {
	Preview   bool               `json:"preview"`
	Received  int                `json:"received"`
	Filed     int                `json:"filed"`
	Unfiled   int                `json:"unfiled"`
	Rejected  int                `json:"rejected"`
	Unchanged int                `json:"unchanged"`
	Changes   *changesJSON       `json:"changes,omitzero"`
	Objects   []previewEntryJSON `json:"objects"`
}

type previewEntryJSON struct {
	receiptEntryJSON
	Object jsontext.Value `json:"object,omitzero"`
}

func previewOf(p ingest.Preview) previewJSON {
	out := previewJSON{
		Preview: true, Received: p.Received(), Filed: p.Filed, Unfiled: p.Unfiled, Rejected: p.Rejected,
		Unchanged: p.Unchanged, Changes: (*changesJSON)(p.Changes),
	}
	for _, d := range p.Decisions {
		entry := receiptEntryJSON{Index: d.Index, Outcome: d.Outcome, Unchanged: d.SameAs != 0}
		if d.ObjectID != "" {
			entry.ID = &d.ObjectID
		}
		if d.Link != nil {
			entry.InvestigationID, entry.LinkType = &d.Link.InvestigationID, &d.Link.LinkType
		}
		for _, warning := range d.Warnings {
			entry.Warnings = append(entry.Warnings, warningJSON(warning))
		}
		out.Objects = append(out.Objects, previewEntryJSON{entry, d.Object})
	}
	return out
}
