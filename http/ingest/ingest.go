// Package ingest is the API through which intelligence arrives.
package ingest

import (
	_ "embed"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/http/internal/wire"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// receiptEntries is how many entries a receipt holds at once.
const receiptEntries = 1000

//go:embed context.schema.json
var contextSchema []byte

// Ingest holds what the routes call.
type Ingest struct {
	Queries *queries.Queries
	Ingests *ingest.Commands
	// Sources are needed for the bodies that name one.
	Sources *source.Commands
	// BodyBytes limits a body as it is sent. The commands limit it again once gzip is undone.
	BodyBytes input.Size
}

// Mount adds the routes.
func (i *Ingest) Mount(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/ingest", Tag: "Ingest", Need: auth.ObjectIngest, Scope: auth.ScopeIngest,
		Summary:  "Ingest STIX, MISP events, a list, a table or a text, plain or gzip",
		Consumes: []string{"application/json", "application/gzip", "text/plain", "text/csv", "text/html"}, Unhurried: true, Load: api.Upload,
	}, i.submit)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/ingest/{id}", Tag: "Ingest", Need: auth.ObjectIngest, Scope: auth.ScopeIngest,
		Summary: "Read a receipt",
	}, i.receipt)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/schemas/investigation-context/v1", Tag: "Ingest", Open: true,
		Summary: "The JSON schema of the context properties",
	}, func(*api.Call, api.None) (jsontext.Value, error) { return contextSchema, nil })
}

func (i *Ingest) submit(c *api.Call, in submission) (receiptJSON, error) {
	terms, err := i.terms(c, in)
	if err != nil {
		return receiptJSON{}, err
	}
	body := c.Body(i.BodyBytes, "--max-ingest-size")
	var accepted ingest.Accepted
	switch {
	case in.Preview:
		preview, err := i.Ingests.Preview(c, c.By, terms, body)
		if err == nil {
			c.Answer(http.StatusOK, previewJSON{wire.PreviewOf(preview), (*changesJSON)(preview.Changes)})
		}
		return receiptJSON{}, err
	case terms.SourceID != "":
		accepted, err = i.Sources.Send(c, c.By, i.Ingests, terms, body)
	default:
		accepted, err = i.Ingests.Send(c, c.By, terms, body)
	}
	if err != nil {
		return receiptJSON{}, err
	}
	c.Uploaded()
	c.Writer.Header().Set("Location", "/ingest/"+accepted.IngestID)
	if strings.Contains(strings.ToLower(in.Prefer), "respond-async") {
		c.Writer.Header().Set("Preference-Applied", "respond-async")
		c.Answer(http.StatusAccepted, acceptedJSON(accepted))
		return receiptJSON{}, nil
	}

	wait, cancel := c.UntilDraining()
	defer cancel()
	if _, err := i.Queries.AwaitIngest(wait, c.By.Tenant, accepted.IngestID); err != nil {
		return receiptJSON{}, fault.Unavailable(err,
			"ingest %s is safe and will finish, but its receipt cannot be read now: %s", accepted.IngestID, c.WhyNotAwaited(err))
	}
	receipt, err := i.Queries.Receipt(c, c.By, accepted.IngestID, queries.ReceiptFilter{Limit: receiptEntries})
	return receiptOf(receipt, accepted.Repeat), err
}

func (i *Ingest) receipt(c *api.Call, in struct {
	ID      string `path:"id" format:"uuid"`
	Offset  int    `query:"offset" minimum:"0" maximum:"1000000000"`
	Limit   int    `query:"limit" default:"1000" minimum:"1" maximum:"1000"`
	Outcome string `query:"outcome" enum:"filed,unfiled,rejected"`
	Warned  *bool  `query:"warned"`
},
) (receiptJSON, error) {
	filter := queries.ReceiptFilter{Outcome: in.Outcome, Warned: in.Warned, Offset: in.Offset, Limit: in.Limit}
	receipt, err := i.Queries.Receipt(c, c.By, in.ID, filter)
	return receiptOf(receipt, false), err
}
