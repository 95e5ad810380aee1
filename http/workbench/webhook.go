package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/commands/webhook"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/etag"
	"github.com/custody/custody/queries"
)

// Webhooks holds what the routes of webhooks call.
type Webhooks struct {
	Queries  *queries.Queries
	Commands *webhook.Commands
	Sender   *webhook.Sender
}

// Mount adds the routes.
func (w *Webhooks) Mount(a *api.API) {
	route := func(method, path string, status int, summary string) api.Route {
		return api.Route{
			Method: method, Path: "/admin/webhooks" + path, Status: status, Need: auth.AdminUsers, Tag: "Webhooks", Summary: summary,
		}
	}
	api.Handle(a, route(http.MethodGet, "", http.StatusOK, "List your tenant's webhooks"), w.list)
	api.Handle(a, route(http.MethodPost, "", http.StatusCreated, "Add a webhook, whose secret is shown this once"), w.create)
	api.Handle(a, route(http.MethodGet, "/{id}", http.StatusOK, "Read a webhook"), w.read)
	api.Handle(a, route(http.MethodPatch, "/{id}", http.StatusOK, "Change, disable or enable a webhook"), w.update)
	api.Handle(a, route(http.MethodDelete, "/{id}", http.StatusNoContent, "Delete a webhook, and what it has not sent"), w.remove)
	api.Handle(a, route(http.MethodPost, "/{id}/test", http.StatusOK, "Send a test message now, and say how that went"), w.test)
	api.Handle(a, route(http.MethodGet, "/{id}/deliveries", http.StatusOK, "Page a webhook's messages"), w.deliveries)
}

type webhookPath struct {
	ID string `path:"id" format:"uuid"`
}

type webhookJSON struct {
	ID             string     `json:"id" format:"uuid"`
	Secret         string     `json:"secret,omitempty" doc:"Only in the answer that creates it"`
	Host           string     `json:"host" doc:"The rest of the URL is never shown"`
	Events         []string   `json:"events"`
	Format         string     `json:"format" enum:"standard,slack,teams"`
	MinSeverity    string     `json:"min_severity" enum:"informational,low,medium,high,critical"`
	MaxTLP         string     `json:"max_tlp" enum:"clear,green,amber,amber+strict,red"`
	Enabled        bool       `json:"enabled"`
	DisabledReason *string    `json:"disabled_reason" doc:"Set if Custody itself disabled it"`
	Pending        int        `json:"pending" doc:"The number of messages that are still to be delivered"`
	LastAttemptAt  *time.Time `json:"last_attempt_at" doc:"Of the newest message that has been attempted"`
	LastError      *string    `json:"last_error" doc:"Of the same attempt"`
	CreatedAt      time.Time  `json:"created_at"`
	ETag           string     `json:"etag"`
}

func webhookOf(w queries.Webhook) webhookJSON {
	return webhookJSON{
		ID: w.ID, Host: w.Host, Events: w.Events, Format: w.Format, MinSeverity: w.MinSeverity, MaxTLP: w.MaxTLP,
		Enabled: w.Enabled, DisabledReason: w.DisabledReason, Pending: w.Pending, LastAttemptAt: w.LastAttemptAt,
		LastError: w.LastError, CreatedAt: w.CreatedAt, ETag: etag.Of(w.Revision),
	}
}

func (w *Webhooks) list(c *api.Call, in struct{ api.Paging }) (api.Page[webhookJSON], error) {
	page, err := w.Queries.Webhooks(c, c.By.Tenant, in.Query())
	return api.PageOf(in.Paging, page, webhookOf), err
}

func (w *Webhooks) read(c *api.Call, in webhookPath) (webhookJSON, error) {
	found, err := w.Queries.Webhook(c, c.By.Tenant, in.ID)
	c.SetETag(etag.Of(found.Revision))
	return webhookOf(found), err
}

type webhookEditJSON struct {
	URL         *string   `json:"url,omitempty" doc:"Required at first. It is kept as a secret"`
	Events      *[]string `json:"events,omitempty" enum:"alert.opened,source.failing,report.published,retraction.made,engagement.killed" byHandler:"enum" doc:"Required at first"`
	Format      *string   `json:"format,omitempty" enum:"standard,slack,teams" byHandler:"enum" doc:"At first standard"`
	MinSeverity *string   `json:"min_severity,omitempty" enum:"informational,low,medium,high,critical" byHandler:"enum" doc:"Of alerts. At first informational"`
	MaxTLP      *string   `json:"max_tlp,omitempty" enum:"clear,green,amber,amber+strict,red" byHandler:"enum" doc:"Above it a message holds only an id and a link. At first green"`
	Enabled     *bool     `json:"enabled,omitempty"`
}

func (w *Webhooks) create(c *api.Call, in struct{ Body webhookEditJSON }) (webhookJSON, error) {
	id, secret, err := w.Commands.Create(c, c.By, webhook.Edit(in.Body))
	if err != nil {
		return webhookJSON{}, err
	}
	c.Writer.Header().Set("Cache-Control", "no-store")
	c.ShownOnce(secret)
	made, err := w.read(c, webhookPath{id})
	made.Secret = secret
	return made, err
}

func (w *Webhooks) update(c *api.Call, in struct {
	webhookPath
	api.Precondition
	Body webhookEditJSON
},
) (webhookJSON, error) {
	if err := w.Commands.Update(c, c.By, in.ID, webhook.Edit(in.Body)); err != nil {
		return webhookJSON{}, err
	}
	return w.read(c, in.webhookPath)
}

func (w *Webhooks) remove(c *api.Call, in struct {
	webhookPath
	api.Precondition
},
) (api.None, error) {
	return api.None{}, w.Commands.Delete(c, c.By, in.ID)
}

type deliveryJSON struct {
	ID             string     `json:"id" format:"uuid" doc:"Sent as webhook-id"`
	Event          string     `json:"event"`
	SubjectID      *string    `json:"subject_id" doc:"The alert, source, report or retraction. Of a summary, the first"`
	Count          int        `json:"count" doc:"More than 1 for a summary"`
	Status         string     `json:"status" enum:"pending,delivered,failed"`
	Attempts       int        `json:"attempts"`
	ResponseStatus *int       `json:"response_status" doc:"Of the last attempt"`
	Error          *string    `json:"error" doc:"Of the last attempt"`
	CreatedAt      time.Time  `json:"created_at"`
	LastAttemptAt  *time.Time `json:"last_attempt_at"`
	NextAttemptAt  *time.Time `json:"next_attempt_at"`
}

func deliveryOf(d queries.Delivery) deliveryJSON { return deliveryJSON(d) }

func (w *Webhooks) test(c *api.Call, in webhookPath) (deliveryJSON, error) {
	id, err := w.Sender.Test(c, c.By, in.ID)
	if err != nil {
		return deliveryJSON{}, err
	}
	sent, err := w.Queries.Delivery(c, c.By.Tenant, in.ID, id)
	return deliveryOf(sent), err
}

func (w *Webhooks) deliveries(c *api.Call, in struct {
	webhookPath
	api.Paging
	Status string `query:"status" enum:"pending,delivered,failed"`
},
) (api.Page[deliveryJSON], error) {
	page, err := w.Queries.Deliveries(c, c.By.Tenant, in.ID, in.Status, in.Query())
	return api.PageOf(in.Paging, page, deliveryOf), err
}
