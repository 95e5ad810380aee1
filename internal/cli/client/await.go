package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/platform/sleep"
)

const firstPause, longestPause = 10 * time.Millisecond, 500 * time.Millisecond

// AwaitJob waits for a user's job, and reads its result unless into is nil. A job that does not succeed is an error.
func (c Client) AwaitJob(ctx context.Context, id string, into any) error {
	type job struct {
		Status string         `json:"status"`
		Error  string         `json:"error"`
		Result jsontext.Value `json:"result"`
	}
	ended, err := await(ctx, c, "/api/jobs/"+
		url.PathEscape(id), func(j job) bool { return j.Status != "pending" && j.Status != "running" })
	switch {
	case err != nil:
		return err
	case ended.Status != "success":
		return fmt.Errorf("job %s: %s", id, cmp.Or(ended.Error, ended.Status))
	case into == nil:
		return nil
	}
	return json.Unmarshal(ended.Result, into)
}

// await reads path until what it holds has ended. It polls, because a key may open no stream.
func await[T any](ctx context.Context, c Client, path string, ended func(T) bool) (T, error) {
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		var state T
		err := c.Call(ctx, http.MethodGet, path, nil, &state)
		if (err == nil && ended(state)) || (err != nil && !isBusy(err)) {
			return state, err
		}
		if err := sleep.For(ctx, pause); err != nil {
			return state, err
		}
	}
}

// isBusy tells a server that is busy, which a large ingest can make it, from one that refuses.
func isBusy(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Status == http.StatusServiceUnavailable
}
