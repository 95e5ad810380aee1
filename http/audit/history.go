package audit

import (
	"context"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (au *Audit) mountHistory(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/audit/events", Need: auth.AuditRead, Produces: []string{"text/csv"}, Load: api.Export,
		Unhurried: true,
		Tag:       "Audit", Summary: "Read the history, oldest first unless before is given",
	}, au.listEvents)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/audit/events/stream", Need: auth.AuditRead,
		Produces: []string{"text/event-stream"}, Unhurried: true,
		Tag: "Audit", Summary: "Follow the history as Server-Sent Events",
	}, func(c *api.Call, in followInput) (api.Written, error) { return au.followEvents(c, in, a.Logger) })
}

type historyJSON struct {
	Items []eventJSON `json:"items"`
	Next  *int64      `json:"next" doc:"Pass it as after, or as before if that was given. Only null marks the end: a page of large events holds fewer than the limit."`
}

type eventJSON struct {
	Sequence      int64          `json:"sequence"`
	Stream        string         `json:"stream"`
	Revision      int64          `json:"revision"`
	ID            string         `json:"id" format:"uuid"`
	Type          string         `json:"type"`
	Time          time.Time      `json:"time"`
	Actor         auth.Actor     `json:"actor"`
	TenantID      string         `json:"tenant_id"`
	CorrelationID string         `json:"correlation_id"`
	Data          jsontext.Value `json:"data"`
	Parked        bool           `json:"parked,omitzero" doc:"The read models could not apply it."`
}

func eventOf(e queries.HistoryEvent) eventJSON {
	return eventJSON{
		Sequence: e.Sequence, Stream: e.Stream, Revision: e.Revision, ID: e.ID, Type: e.Type, Time: e.Time.UTC(),
		Actor: e.Actor, TenantID: e.Tenant, CorrelationID: e.CorrelationID, Data: e.Data, Parked: e.Parked,
	}
}

// selection is embedded in the input of both routes.
type selection struct {
	After   int64      `query:"after" minimum:"0" doc:"Start after this sequence."`
	Type    string     `query:"type" doc:"An event type, with or without its version."`
	Stream  string     `query:"stream" doc:"A stream, with or without its prefix."`
	Actor   string     `query:"actor" doc:"The id or the name of a user or a key."`
	Subject string     `query:"subject" doc:"The id of anything that the event concerns."`
	Since   *time.Time `query:"since" doc:"Inclusive."`
	Until   *time.Time `query:"until" doc:"Inclusive. A date alone takes in that whole day."`
}

func (s selection) filter(c *api.Call) queries.HistoryFilter {
	return queries.HistoryFilter{
		Type: s.Type, Stream: s.Stream, Actor: s.Actor, Subject: s.Subject, Since: s.Since, Until: upperBound(c, "until", s.Until),
	}
}

// upperBound moves a parameter that was a date alone to the last moment of that day.
func upperBound(c *api.Call, parameter string, t *time.Time) *time.Time {
	if t == nil || !input.IsDate(c.Request.URL.Query().Get(parameter)) {
		return t
	}
	return new(t.AddDate(0, 0, 1).Add(-time.Microsecond))
}

const largestPage = 1000

type eventsInput struct {
	selection
	Before *int64 `query:"before" minimum:"1" doc:"Start before this sequence, and list the newest first."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Format string `query:"format" default:"json" enum:"json,csv" doc:"The header Link names the next page of either."`
	All    bool   `query:"all" doc:"With format=csv, every row in one answer, whatever the limit."`
}

func (au *Audit) page(c *api.Call, in eventsInput) (queries.HistoryPage, error) {
	if in.Before == nil {
		return au.Queries.History(c, c.By, in.filter(c), in.After, in.Limit)
	}
	return au.Queries.HistoryBefore(c, c.By, in.filter(c), in.After, *in.Before, in.Limit)
}

// writeEveryPage holds one page at a time, however long the history is.
func (au *Audit) writeEveryPage(c *api.Call, w io.Writer, in eventsInput) error {
	in.Limit = largestPage
	for write := writeCSV; ; write = writeRows {
		page, err := au.page(c, in)
		if err != nil {
			return err
		}
		if err := write(w, api.Map(page.Events, eventOf)); err != nil || !page.More {
			return err
		}
		if in.Before == nil {
			in.After = page.Reached
		} else {
			in.Before = &page.Reached
		}
	}
}

func sendCSV(c *api.Call, write func(io.Writer) error) error {
	c.Writer.Header().Set("Content-Disposition", `attachment; filename="custody-events.csv"`)
	_, err := c.Send("text/csv; charset=utf-8", write)
	if err == nil {
		c.Answer(http.StatusOK, api.Written{})
	}
	return err
}

func (au *Audit) listEvents(c *api.Call, in eventsInput) (historyJSON, error) {
	switch {
	case in.All && in.Format != "csv":
		return historyJSON{}, fault.Invalid("all needs format=csv; JSON comes in pages")
	case in.All:
		return historyJSON{}, sendCSV(c, func(w io.Writer) error { return au.writeEveryPage(c, w, in) })
	}
	page, err := au.page(c, in)
	if err != nil {
		return historyJSON{}, err
	}
	answer := historyJSON{Items: api.Map(page.Events, eventOf)}
	if page.More {
		answer.Next = &page.Reached
		cursor := "after"
		if in.Before != nil {
			cursor = "before"
		}
		query := c.Request.URL.Query()
		query.Set(cursor, strconv.FormatInt(page.Reached, 10))
		c.Writer.Header().Set("Link", "<"+c.Request.URL.EscapedPath()+"?"+query.Encode()+`>; rel="next"`)
	}
	if in.Format == "csv" {
		return answer, sendCSV(c, func(w io.Writer) error { return writeCSV(w, answer.Items) })
	}
	return answer, nil
}

type followInput struct {
	selection
	LastEventID *int64 `header:"Last-Event-ID" minimum:"0" doc:"Takes the place of after, as a browser that reconnects repeats its URL."`
}

// followEvents ends the stream when a read fails. The client resumes it, and so misses nothing.
func (au *Audit) followEvents(c *api.Call, in followInput, logger *slog.Logger) (api.Written, error) {
	if in.LastEventID != nil {
		in.After = *in.LastEventID
	}
	return api.Stream(c, func(ctx context.Context) iter.Seq2[int64, eventJSON] {
		return func(yield func(int64, eventJSON) bool) {
			for e, err := range au.Queries.FollowHistory(ctx, c.By, in.filter(c), in.After) {
				if err != nil && ctx.Err() == nil {
					logger.Warn("a stream of the history was cut short", "error", err)
				}
				if err != nil || !yield(e.Sequence, eventOf(e)) {
					return
				}
			}
		}
	})
}
