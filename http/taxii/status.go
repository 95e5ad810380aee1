package taxii

import (
	"context"
	"strings"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

const (
	// addWait is how long an addition waits to answer as complete. Many clients never ask again.
	addWait = 10 * time.Second
	// listedEntries is the longest list in a status. A longer one is left out, since clients check lists against the counts.
	listedEntries = 1000
)

type additionStatusJSON struct {
	ID               string             `json:"id" doc:"Also that of the ingest"`
	Status           string             `json:"status" enum:"pending,complete"`
	RequestTimestamp string             `json:"request_timestamp"`
	TotalCount       int                `json:"total_count"`
	SuccessCount     int                `json:"success_count"`
	Successes        []statusDetailJSON `json:"successes,omitempty"`
	FailureCount     int                `json:"failure_count"`
	Failures         []statusDetailJSON `json:"failures,omitempty"`
	PendingCount     int                `json:"pending_count"`
}

type statusDetailJSON struct {
	ID      string `json:"id"`
	Version string `json:"version" doc:"For a failure, the time of the request"`
	Message string `json:"message,omitempty"`
}

func (t *TAXII) add(c *api.Call, in InCollection) (additionStatusJSON, error) {
	if !mayAdd(c.By) {
		return additionStatusJSON{}, fault.Forbidden("adding objects needs the scope %s too", auth.ScopeIngest)
	}
	investigation, err := in.investigation(c.By)
	if err != nil {
		return additionStatusJSON{}, err
	}
	accepted, err := t.Ingests.Submit(c, c.By, investigation, c.Body(t.BodyBytes, "--max-ingest-size"))
	if err != nil {
		return additionStatusJSON{}, err
	}
	c.Uploaded()
	c.Writer.Header().Set("Location", Prefix+root+"status/"+accepted.IngestID+"/")

	serving, stop := c.UntilDraining()
	defer stop()
	wait, cancel := context.WithTimeout(serving, addWait)
	defer cancel()
	_, _ = t.Queries.AwaitIngest(wait, c.By.Tenant, accepted.IngestID) // however the wait ends, the status says how things stand
	return t.statusOf(c, accepted.IngestID)
}

func (t *TAXII) status(c *api.Call, in struct {
	ID string `path:"id" format:"uuid"`
},
) (additionStatusJSON, error) {
	return t.statusOf(c, in.ID)
}

func (t *TAXII) statusOf(c *api.Call, id string) (additionStatusJSON, error) {
	s, err := t.Queries.IngestStatus(c, c.By, id, listedEntries)
	if err != nil {
		return additionStatusJSON{}, err
	}
	detail := func(e queries.StatusEntry) statusDetailJSON {
		version := timestamp(s.RequestedAt)
		if e.Version != "" {
			version = versionStamp(e.Version)
		}
		messages := api.Map(e.Warnings, func(w queries.Warning) string { return w.Message })
		return statusDetailJSON{ID: e.ID, Version: version, Message: strings.Join(messages, "; ")}
	}
	out := additionStatusJSON{
		ID: s.ID, Status: "complete", RequestTimestamp: timestamp(s.RequestedAt), TotalCount: s.Entries,
		SuccessCount: s.Filed + s.Unfiled, Successes: api.Map(s.Accepted, detail),
		FailureCount: s.Rejected, Failures: api.Map(s.Refused, detail),
	}
	switch undecided := s.Entries - s.Received(); {
	case s.Status == queries.IngestRunning:
		out.Status, out.PendingCount = "pending", undecided
	case undecided > 0: // it failed or was cancelled, and they were not added
		out.FailureCount, out.Failures = s.Rejected+undecided, nil
	}
	return out, nil
}
