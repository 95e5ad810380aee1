package workbench

import (
	"context"
	"iter"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

func (w *Workbench) mountJobs(a *api.API) {
	route := func(method, path, summary string) api.Route {
		return api.Route{Method: method, Path: path, Tag: "Jobs", Summary: summary, Need: api.AnyUser}
	}
	api.Handle(a, route(http.MethodGet, "/jobs", "List your jobs"), w.listJobs)
	api.Handle(a, route(http.MethodGet, "/jobs/{id}", "Poll a job"), w.readJob)
	api.Handle(a, route(http.MethodPost, "/jobs/{id}/cancel", "Cancel a job that has not ended"), w.cancelJob)

	stream := route(http.MethodGet, "/jobs/{id}/stream", "Watch a job: progress, result and error messages, then one done")
	stream.Produces, stream.Unhurried = []string{"text/event-stream"}, true
	api.Handle(a, stream, w.streamJob)
}

type jobPath struct {
	ID string `path:"id" format:"uuid"`
}

type jobJSON struct {
	JobID    string   `json:"job_id"`
	Kind     string   `json:"kind"`
	Status   string   `json:"status" enum:"pending,running,success,failed,cancelled"`
	Progress float64  `json:"progress" minimum:"0" maximum:"1"`
	Message  string   `json:"message"`
	Result   api.Lazy `json:"result" nullable:"true"`
	Error    *string  `json:"error"`
}

func (w *Workbench) result(ctx context.Context, r queries.Result) api.Lazy {
	return func() ([]byte, error) { return w.Queries.JSON(ctx, r) }
}

func (w *Workbench) jobOf(c *api.Call, j queries.Job) jobJSON {
	return jobJSON{
		JobID: j.ID, Kind: j.Kind, Status: j.Status, Progress: j.Progress, Message: j.Message,
		Result: w.result(c, j.Result), Error: j.Error,
	}
}

func (w *Workbench) listJobs(c *api.Call, in struct {
	api.Paging
	Status string `query:"status" enum:"pending,running,success,failed,cancelled"`
},
) (api.Page[jobJSON], error) {
	page, err := w.Queries.Jobs(c, c.By, in.Status, in.Query())
	return api.PageOf(in.Paging, page, func(j queries.Job) jobJSON { return w.jobOf(c, j) }), err
}

func (w *Workbench) readJob(c *api.Call, in jobPath) (jobJSON, error) {
	job, err := w.Queries.Job(c, c.By, in.ID)
	return w.jobOf(c, job), err
}

func (w *Workbench) cancelJob(c *api.Call, in jobPath) (jobJSON, error) {
	// Whoever may read a job may cancel it, and its owner never changes.
	if _, err := w.Queries.Job(c, c.By, in.ID); err != nil {
		return jobJSON{}, err
	}
	if err := w.Jobs.Cancel(c, c.By, in.ID); err != nil {
		return jobJSON{}, err
	}
	return w.readJob(c, in)
}

func (w *Workbench) streamJob(c *api.Call, in struct {
	ID    string `path:"id" format:"uuid"`
	After int64  `header:"Last-Event-ID" default:"-1" minimum:"-1" doc:"The id of the last message received. After done, the answer is 204"`
},
) (api.Written, error) {
	job, err := w.Queries.Job(c, c.By, in.ID)
	if err != nil {
		return api.Written{}, err
	}
	if job.Ended() && in.After >= job.Revision {
		c.Answer(http.StatusNoContent, api.None{}) // the one answer that stops a browser from reconnecting
		return api.Written{}, nil
	}
	return api.Stream(c, func(ctx context.Context) iter.Seq2[int64, any] {
		return func(yield func(int64, any) bool) {
			for revision, update := range w.Queries.WatchJob(ctx, job, in.After) {
				if !yield(revision, w.jobMessageOf(ctx, job.ID, update)) {
					return
				}
			}
		}
	})
}

type jobMessageJSON struct {
	Type  string `json:"type"`
	JobID string `json:"job_id"`
}

type jobProgressJSON struct {
	jobMessageJSON
	Progress float64 `json:"progress"`
	Message  string  `json:"message"`
}

type jobResultJSON struct {
	jobMessageJSON
	Result jsontext.Value `json:"result"`
}

type jobErrorJSON struct {
	jobMessageJSON
	Error string `json:"error"`
}

type jobDoneJSON struct {
	jobMessageJSON
	Status string   `json:"status"`
	Result api.Lazy `json:"result"`
	Error  *string  `json:"error"`
}

func (w *Workbench) jobMessageOf(ctx context.Context, jobID string, update queries.JobUpdate) (message any) {
	switch u := update.(type) {
	case queries.JobProgress:
		message = jobProgressJSON{jobMessageJSON{"progress", jobID}, u.Progress, u.Message}
	case queries.JobResult:
		message = jobResultJSON{jobMessageJSON{"result", jobID}, u.Result}
	case queries.JobError:
		message = jobErrorJSON{jobMessageJSON{"error", jobID}, u.Error}
	case queries.JobDone:
		done := jobDoneJSON{jobMessageJSON: jobMessageJSON{"done", jobID}, Status: u.Status, Result: w.result(ctx, u.Result)}
		if u.Error != "" {
			done.Error = &u.Error
		}
		message = done
	}
	return message
}
