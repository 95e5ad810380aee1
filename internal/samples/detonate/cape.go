package detonate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/platform/sleep"
)

// cape is a client of one CAPEv2 server.
type cape struct {
	api      *url.URL
	token    string
	client   *http.Client
	schedule pollSchedule
	runs     atomic.Int64 // in flight; they share the token's quota
}

// pollSchedule is how a client spends CAPE's quota, which is 5 requests a minute by default.
type pollSchedule struct {
	first          []time.Duration // before the first polls: a task that CAPE refuses fails at once
	steady         time.Duration   // between later requests, of all runs together
	queueAllowance time.Duration   // for CAPE's queue and its processing, on top of the sample's own time
}

// NewCAPE returns a sandbox that sends Windows programs and documents to the CAPEv2 server at baseURL.
// It does not contact the server. The token is empty for a server that asks for none.
func NewCAPE(baseURL, token string) (Sandbox, error) {
	base, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the CAPE URL must be an http:// or https:// address")
	}
	token = strings.TrimSpace(token)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the CAPE token must be printable ASCII without spaces")
	}
	if path.Base(base.Path) != "apiv2" {
		base = base.JoinPath("apiv2")
	}
	return &cape{
		api:   base,
		token: token,
		// A redirect could carry the sample and the token to another host.
		client: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		schedule: pollSchedule{
			first:          []time.Duration{200 * time.Millisecond, time.Second, 3 * time.Second},
			steady:         15 * time.Second,
			queueAllowance: 30 * time.Minute,
		},
	}, nil
}

func (*cape) Name() string { return "cape" }

// Accepts goes by the type, and for Windows scripts, whose content does not tell, by the name.
func (*cape) Accepts(s Sample) bool {
	mime := strings.ToLower(s.MIME)
	if strings.HasPrefix(mime, "text/") {
		scripts := []string{".bat", ".cmd", ".hta", ".js", ".jse", ".ps1", ".vbe", ".vbs", ".wsf"}
		if slices.Contains(scripts, strings.ToLower(path.Ext(s.Name))) {
			return true
		}
	}
	return slices.ContainsFunc([]string{
		"application/vnd.microsoft.portable-executable", "application/x-dosexec", "application/x-msdownload",
		"application/x-ms-installer", "application/x-msi", "application/x-ms-shortcut", "application/x-ole-storage",
		"application/msword", "application/vnd.ms-word", "application/vnd.ms-excel", "application/vnd.ms-powerpoint",
		"application/vnd.ms-publisher", "application/vnd.ms-outlook", "application/vnd.ms-htmlhelp", "application/onenote",
		"application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument.",
		"application/pdf", "application/rtf", "text/rtf",
	}, func(prefix string) bool { return strings.HasPrefix(mime, prefix) })
}

func (c *cape) Run(ctx context.Context, s Sample) (Behaviour, error) {
	c.runs.Add(1)
	defer c.runs.Add(-1)
	limit := s.timeout() + c.schedule.queueAllowance
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("CAPE gave no report within %s", limit))
	defer cancel()

	behaviour, err := c.analyse(ctx, s)
	if err != nil && ctx.Err() != nil {
		return Behaviour{}, context.Cause(ctx)
	}
	return behaviour, err
}

func (c *cape) analyse(ctx context.Context, s Sample) (Behaviour, error) {
	task, err := c.create(ctx, s)
	if err != nil {
		return Behaviour{}, err
	}
	if task, err = c.await(ctx, task); err != nil {
		return Behaviour{}, err
	}
	var behaviour Behaviour
	err = c.get(ctx, fmt.Sprintf("tasks/get/report/%d/json/", task), func(body io.Reader) (err error) {
		behaviour, err = readReport(body)
		return err
	})
	return behaviour, err
}

// create submits the sample. Only a 429 is tried again: after any other failure the task may exist, and would run twice.
func (c *cape) create(ctx context.Context, s Sample) (int, error) {
	var created struct {
		TaskIDs []int `json:"task_ids"`
	}
	err := c.call(ctx,
		func() (*http.Request, error) { return upload(ctx, c.api.JoinPath("tasks/create/file/").String(), s) },
		func(body io.Reader) error { return readAnswer(body, &created) })
	if err != nil {
		return 0, err
	}
	if len(created.TaskIDs) == 0 {
		return 0, errors.New("CAPE made no task for the sample")
	}
	return created.TaskIDs[0], nil
}

// await returns the task that has the report. "completed" is not enough: it means only that the guest has stopped.
func (c *cape) await(ctx context.Context, task int) (int, error) {
	for poll := 0; ; poll++ {
		wait := c.pollInterval()
		if poll < len(c.schedule.first) {
			wait = c.schedule.first[poll]
		}
		if err := sleep.For(ctx, wait); err != nil {
			return 0, err
		}
		var status string
		err := c.get(ctx, fmt.Sprintf("tasks/status/%d/", task), func(body io.Reader) error { return readAnswer(body, &status) })
		switch {
		case err != nil:
			return 0, err
		case status == "reported":
			return task, nil
		case status == "recovered":
			if task, err = c.successor(ctx, task); err != nil {
				return 0, err
			}
		case status == "banned" || strings.HasPrefix(status, "failed_"):
			return 0, fmt.Errorf("CAPE task %d ended as %s", task, c.quote(status))
		}
	}
}

// successor finds the task that CAPE made in place of one that its restart interrupted. The old one stays
// "recovered" for ever, and its view shows the new one.
func (c *cape) successor(ctx context.Context, task int) (int, error) {
	var view struct {
		ID int `json:"id"`
	}
	err := c.get(ctx, fmt.Sprintf("tasks/view/%d/", task), func(body io.Reader) error { return readAnswer(body, &view) })
	if err == nil && view.ID <= task {
		err = errors.New("CAPE names none")
	}
	if err != nil {
		return 0, fmt.Errorf("CAPE task %d ended as recovered, and the task that replaced it was not found: %w", task, err)
	}
	return view.ID, nil
}

// pollInterval is the wait that keeps all runs together within the quota.
func (c *cape) pollInterval() time.Duration { return c.schedule.steady * time.Duration(c.runs.Load()) }

// readAnswer decodes the data of a short answer. CAPE reports errors with status 200 and "error": true, while in a good
// answer that field is false or an empty list.
func readAnswer(body io.Reader, data any) error {
	text, err := io.ReadAll(io.LimitReader(body, 1<<20))
	if err != nil {
		return errTruncatedAnswer
	}
	var answer struct {
		Error any `json:"error"`
		Value any `json:"error_value"`
		// Errors has the cause of a refused submission, by the file's name. Value is then the same for any cause.
		Errors any `json:"errors"`
	}
	if json.Unmarshal(text, &answer) != nil {
		return errNotCAPE
	}
	if answer.Error == true {
		return refusalError(strings.Join(textsIn([]any{answer.Value, answer.Errors}), ": "))
	}
	envelope := struct {
		Data any `json:"data"`
	}{data}
	if json.Unmarshal(text, &envelope) != nil {
		return errNotCAPE
	}
	return nil
}

// textsIn lists the strings of a JSON value, whose shape differs between CAPE's versions.
func textsIn(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		if value != "" {
			texts = append(texts, value)
		}
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, textsIn(value[key])...)
		}
	}
	return texts
}
