// Package wire holds the JSON that more than one API answers with, so that they cannot come to differ.
package wire

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/http/api"
)

// ReceiptEntry is what was decided about one entry of a body.
type ReceiptEntry struct {
	Index           int       `json:"index"`
	ID              *string   `json:"id"`
	Outcome         string    `json:"outcome" enum:"filed,unfiled,rejected"`
	InvestigationID *string   `json:"investigation_id"`
	LinkType        *string   `json:"link_type"`
	Warnings        []Warning `json:"warnings" doc:"For a rejected entry, the cause"`
	Unchanged       bool      `json:"unchanged,omitzero" doc:"It brought no new content"`
}

// Warning is a rule of ingest that applied to an entry.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Preview is a receipt without an ingest.
type Preview struct {
	Preview   bool           `json:"preview"`
	Received  int            `json:"received"`
	Filed     int            `json:"filed"`
	Unfiled   int            `json:"unfiled"`
	Rejected  int            `json:"rejected"`
	Unchanged int            `json:"unchanged" doc:"The entries that the workspace already has."`
	Objects   []PreviewEntry `json:"objects" doc:"The first 100."`
}

// PreviewEntry is an entry with the STIX that it would give.
type PreviewEntry struct {
	ReceiptEntry
	Object jsontext.Value `json:"object,omitzero" doc:"Left out if it is large."`
}

// PreviewOf words a preview.
func PreviewOf(p ingest.Preview) Preview {
	out := Preview{
		Preview: true, Received: p.Received(), Filed: p.Filed, Unfiled: p.Unfiled, Rejected: p.Rejected, Unchanged: p.Unchanged,
	}
	for _, d := range p.Decisions {
		entry := ReceiptEntry{Index: d.Index, ID: api.OrNull(d.ObjectID), Outcome: d.Outcome, Unchanged: d.SameAs != 0}
		if d.Link != nil {
			entry.InvestigationID, entry.LinkType = &d.Link.InvestigationID, &d.Link.LinkType
		}
		for _, warning := range d.Warnings {
			entry.Warnings = append(entry.Warnings, Warning(warning))
		}
		out.Objects = append(out.Objects, PreviewEntry{entry, d.Object})
	}
	return out
}
