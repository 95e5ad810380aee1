package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/commands/logs"
	logsapi "github.com/custody/custody/http/logs"
	"github.com/custody/custody/internal/platform/input"
)

type logFlags struct {
	LogRetention retention `default:"30d" placeholder:"30d" help:"How long logs are kept for new indicators and sweeps, such as 30d or 12h. 0 erases them as soon as they are matched, unlike --sample-retention 0."`
}

// retention is a length of time in a flag, which may be given in days.
type retention time.Duration

func (r *retention) UnmarshalText(text []byte) error {
	typed := strings.ToLower(strings.TrimSpace(string(text)))
	if days, ok := strings.CutSuffix(typed, "d"); ok {
		if n, err := strconv.ParseFloat(days, 64); err == nil {
			typed = fmt.Sprintf("%fh", n*24)
		}
	}
	length, err := time.ParseDuration(typed)
	if err != nil || length < 0 {
		return fmt.Errorf("%q is not a length of time such as 30d, 12h or 0", text)
	}
	*r = retention(length)
	return nil
}

func (app *application) wireLogs(f logFlags, bodyBytes input.Size) {
	batches := logs.New(app.store, app.blobs, logs.Settings{BodyBytes: bodyBytes, Keep: f.LogRetention > 0})
	app.apis.Root = append(app.apis.Root, &logsapi.Logs{Queries: app.queries, Batches: batches, BodyBytes: bodyBytes})
	app.jobs = append(app.jobs, logs.Job(logs.Matching{
		Blobs: app.blobs, Knowledge: app.queries, Engines: app.ruleEngines, Alerts: app.alerts, Metrics: app.apis.Metrics,
	}))
}
