// Package logs is the API through which log records arrive.
package logs

import (
	"net/http"
	"strings"

	logcommands "github.com/custody/custody/commands/logs"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// Logs holds what the routes call.
type Logs struct {
	Queries *queries.Queries
	Batches *logcommands.Commands
	// BodyBytes limits a body as it is sent. The commands limit it again once it is unpacked.
	BodyBytes input.Size
}

// Mount adds the routes.
func (l *Logs) Mount(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/logs", Tag: "Logs", Need: auth.ObjectIngest, Scope: auth.ScopeLogs,
		Summary:   "Match a batch of log records against the live values and the Sigma rules; plain, gzip or zstd",
		Consumes:  []string{"application/x-ndjson", "application/json", "text/csv", "text/plain", "application/gzip", "application/zstd"},
		Unhurried: true, Load: api.Upload,
	}, l.send)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/logs", Tag: "Logs", Need: auth.ObjectIngest, Scope: auth.ScopeLogs,
		Summary: "List the batches, newest first",
	}, l.list)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/logs/{id}", Tag: "Logs", Need: auth.ObjectIngest, Scope: auth.ScopeLogs,
		Summary: "Read what a batch has matched",
	}, l.read)
}

type sending struct {
	Format   string `query:"format" doc:"json (the default), csv or lines"`
	Product  string `query:"product" doc:"With service and category, the Sigma logsource of every record. Without them it is read from each"`
	Service  string `query:"service"`
	Category string `query:"category"`
	Prefer   string `header:"Prefer" doc:"respond-async answers 202 as soon as the body is safe, with the counts so far"`
}

func (l *Logs) send(c *api.Call, in sending) (logBatchJSON, error) {
	format, err := logs.ParseFormat(in.Format)
	if err != nil {
		return logBatchJSON{}, err
	}
	source, err := logs.ParseSource(in.Product, in.Service, in.Category)
	if err != nil {
		return logBatchJSON{}, err
	}
	accepted, err := l.Batches.Send(c, c.By, format, source, c.Body(l.BodyBytes, "--max-ingest-size"))
	if err != nil {
		return logBatchJSON{}, err
	}
	c.Uploaded()
	c.Writer.Header().Set("Location", "/logs/"+accepted.BatchID)

	wait, cancel := c.UntilDraining()
	defer cancel()
	var batch queries.LogBatch
	if strings.Contains(strings.ToLower(in.Prefer), "respond-async") {
		c.Writer.Header().Set("Preference-Applied", "respond-async")
		c.Status = http.StatusAccepted
		if !accepted.Repeat {
			c.Answer(c.Status, logCountsJSON{BatchID: accepted.BatchID, JobID: accepted.JobID, Status: queries.LogBatchRunning})
			return logBatchJSON{}, nil
		}
		batch, err = l.Queries.LogBatch(wait, c.By.Tenant, accepted.BatchID)
	} else {
		batch, err = l.Queries.AwaitLogBatch(wait, c.By.Tenant, accepted.BatchID, accepted.JobID)
	}
	if err != nil {
		return logBatchJSON{}, fault.Unavailable(err,
			"batch %s is safe and will be matched, but its counts cannot be read now: %s", accepted.BatchID, c.WhyNotAwaited(err))
	}
	answer := batchOf(batch)
	answer.Repeat = accepted.Repeat
	return answer, nil
}

func (l *Logs) list(c *api.Call, in struct{ api.Paging }) (api.Page[logBatchJSON], error) {
	page, err := l.Queries.LogBatches(c, c.By.Tenant, in.Query())
	return api.PageOf(in.Paging, page, batchOf), err
}

func (l *Logs) read(c *api.Call, in struct {
	ID string `path:"id" format:"uuid"`
},
) (logBatchJSON, error) {
	batch, err := l.Queries.LogBatch(c, c.By.Tenant, in.ID)
	return batchOf(batch), err
}
