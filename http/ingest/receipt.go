package ingest

import (
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/http/internal/wire"
	"github.com/custody/custody/queries"
)

type acceptedJSON struct {
	IngestID string `json:"ingest_id"`
	JobID    string `json:"job_id"`
	Repeat   bool   `json:"repeat"`
}

type receiptJSON struct {
	IngestID  string              `json:"ingest_id"`
	JobID     string              `json:"job_id"`
	Status    string              `json:"status" enum:"running,completed,failed,cancelled"`
	Error     string              `json:"error,omitempty"`
	Repeat    bool                `json:"repeat"`
	Received  int                 `json:"received"`
	Filed     int                 `json:"filed"`
	Unfiled   int                 `json:"unfiled"`
	Rejected  int                 `json:"rejected"`
	Unchanged int                 `json:"unchanged" doc:"The entries that brought no new content, with those that an edition passed over"`
	Changes   *changesJSON        `json:"changes,omitzero" doc:"For an edition, a poll or MISP events: the objects against those before"`
	Objects   []wire.ReceiptEntry `json:"objects"`
}

type changesJSON struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	Withdrawn int `json:"withdrawn"`
}

// previewJSON is a receipt without an ingest.
type previewJSON struct {
	wire.Preview
	Changes *changesJSON `json:"changes,omitzero"`
}

func receiptOf(r queries.Receipt, repeat bool) receiptJSON {
	return receiptJSON{
		IngestID: r.ID, JobID: r.JobID, Status: r.Status, Error: r.Error, Repeat: repeat,
		Received: r.Received(), Filed: r.Filed, Unfiled: r.Unfiled, Rejected: r.Rejected,
		Unchanged: r.Unchanged, Changes: (*changesJSON)(r.Changes),
		Objects: api.Map(r.Entries, func(e queries.ReceiptEntry) wire.ReceiptEntry {
			return wire.ReceiptEntry{
				Index: e.Index, ID: e.ID, Outcome: e.Outcome, InvestigationID: e.InvestigationID, LinkType: e.LinkType, Unchanged: e.Unchanged,
				Warnings: api.Map(e.Warnings, func(w queries.Warning) wire.Warning { return wire.Warning(w) }),
			}
		}),
	}
}
