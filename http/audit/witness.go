package audit

import (
	"context"
	"net/http"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/storage/witness"
)

// Witnesses holds what the route of the log's witnesses calls.
type Witnesses struct {
	Statuses func(context.Context) ([]witness.Status, error)
}

// Mount adds the route to the API under /api.
func (w *Witnesses) Mount(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/audit/witnesses", Need: auth.AuditRead, Guard: defaultTenantOnly,
		Tag: "Audit", Summary: "List the witnesses, and how much of the history each has cosigned",
	}, w.list)
}

type witnessJSON struct {
	Name       string     `json:"name"`
	Size       int64      `json:"size" doc:"The events that its last cosignature covers, or 0"`
	CosignedAt *time.Time `json:"cosigned_at"`
	Error      *string    `json:"error" doc:"Why it has not cosigned since"`
	Refused    bool       `json:"refused" doc:"The error is the witness's refusal, and not an outage"`
}

type witnessesJSON struct {
	Items []witnessJSON `json:"items"`
}

func (w *Witnesses) list(c *api.Call, _ api.None) (witnessesJSON, error) {
	statuses, err := w.Statuses(c)
	return witnessesJSON{Items: api.Map(statuses, witnessOf)}, err
}

func witnessOf(s witness.Status) witnessJSON {
	out := witnessJSON{Name: s.Name, Size: s.Size, CosignedAt: s.CosignedAt, Refused: s.Refused}
	if s.Error != "" {
		out.Error = &s.Error
	}
	return out
}
