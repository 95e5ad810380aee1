package features

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/feedserver"
	"github.com/custody/custody/internal/testkit/harness"
)

const (
	scenarioLimit = 10 * time.Minute
	patience      = time.Minute
	// quoted captures a name or a value in a step.
	quoted = `"([^"]*)"`
)

// world is what the areas of one scenario share.
type world struct {
	ctx      context.Context
	t        godog.TestingT
	began    time.Time
	cleanups []func() error
	// hasCorpus is set in a scenario that is tagged @corpus.
	hasCorpus  bool
	skipReason string

	server     *harness.Server
	feedServer *feedserver.Server
	// callers are users, tokens and keys, and tenants are ids, by the names that the scenario gave them.
	callers map[string]*caller
	tenants map[string]string
	// colleague is the first user of the home tenant, through whom its workspace is checked.
	colleague *caller
	// investigation and parcel are "the investigation" and "it"; receipt and job are the latest.
	investigation investigation
	parcel        parcel
	receipt       value
	job           string

	// deeds are what a caller can "try to" do.
	deeds map[string]func(by *caller)
	last  harness.Response
	// ignored is set while last is a refusal that no step has expected.
	ignored bool
}

func newWorld(shared *harness.Server, admin harness.Client) *world {
	return &world{
		server:  shared,
		callers: map[string]*caller{"admin": {Client: admin, username: "admin"}, "nobody": {Client: shared.Client()}},
		tenants: map[string]string{"default": "default"},
		deeds:   map[string]func(*caller){},
	}
}

func (w *world) begin(ctx context.Context) {
	var cancel context.CancelFunc
	w.t, w.began = skipper{godog.T(ctx), &w.skipReason}, time.Now()
	w.ctx, cancel = context.WithTimeout(ctx, scenarioLimit)
	w.later(func() error { cancel(); return nil })
}

func (w *world) end(failed bool) (err error) {
	if w.ignored && !failed {
		err = fmt.Errorf("unexpected refusal: %s", w.last)
	}
	for _, cleanup := range slices.Backward(w.cleanups) {
		err = errors.Join(err, cleanup())
	}
	w.cleanups = nil
	return err
}

// later runs at the end of the scenario, in reverse order.
func (w *world) later(cleanup func() error) { w.cleanups = append(w.cleanups, cleanup) }

func (w *world) tempDir() string {
	dir, err := os.MkdirTemp("", "custody-")
	w.must(err)
	w.later(func() error { return os.RemoveAll(dir) })
	return dir
}

// act sends the request that a step is about, and keeps the answer for the steps that follow.
func (w *world) act(by *caller, method, path string, body any) value {
	w.require(!w.ignored, "unexpected refusal: %s", w.last)
	answer, err := by.Do(w.ctx, method, path, body)
	w.must(err)
	w.last, w.ignored = answer, answer.Status >= http.StatusBadRequest
	return w.answer()
}

// answer is the JSON of the last answer, or null if it has none.
func (w *world) answer() value {
	body, _ := parse(w.last.Body)
	return body
}

// call sends a request that prepares or checks, and must be answered with this status.
func (w *world) call(by *caller, method, path string, body any, status int) value {
	w.require(!w.ignored, "unexpected refusal: %s", w.last)
	answer, err := by.Do(w.ctx, method, path, body)
	w.must(err)
	w.must(answer.Decode(status, nil))
	content, _ := parse(answer.Body)
	return content
}

func (w *world) get(by *caller, path string) value {
	return w.call(by, http.MethodGet, path, nil, http.StatusOK)
}

// all reads every page of a workbench list.
func (w *world) all(by *caller, path string) (items []value) {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	for page := 1; ; page++ {
		list := w.get(by, fmt.Sprintf("%s%spage_size=200&page=%d", path, separator, page))
		items = append(items, list.at("items").list()...)
		if len(list.at("items").list()) < 200 {
			w.expect(list, "total", len(items))
			return items
		}
	}
}

func (w *world) must(err error) { w.require(err == nil, "%v", err) }

func (w *world) require(holds bool, format string, args ...any) {
	if !holds {
		w.t.Fatalf(format, args...)
	}
}

// expect compares fields with what they should be, given as path, want, path, want.
func (w *world) expect(v value, pairs ...any) {
	for pair := range slices.Chunk(pairs, 2) {
		got, want := v.at(pair[0].(string)), value{pair[1]}
		w.require(got.String() == want.String(), "%s is %s, want %s, in %.900s", pair[0], got, want, v)
	}
}

func (w *world) expectFields(v value, fields ...string) {
	for _, field := range fields {
		w.require(v.has(field), "%s is missing from %.900s", field, v)
	}
}

func (w *world) expectList(what string, got, want []string) {
	w.require(slices.Equal(got, want), "%s: got %q, want %q", what, got, want)
}

func (w *world) expectSet(what string, got, want []string) {
	w.expectList(what, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func (w *world) eventually(what string, holds func() bool) { w.eventuallyWithin(patience, what, holds) }

func (w *world) eventuallyWithin(limit time.Duration, what string, holds func() bool) {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(25 * time.Millisecond) {
		w.require(time.Now().Before(deadline), "waited %s for %s", limit, what)
	}
}

// split reads a step's list, in which commas separate.
func split(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ", ")
}

// rows reads a table whose first row names the columns.
func rows(table *godog.Table) (all []map[string]string) {
	for _, row := range table.Rows[1:] {
		cells := map[string]string{}
		for i, cell := range row.Cells {
			cells[table.Rows[0].Cells[i].Value] = cell.Value
		}
		all = append(all, cells)
	}
	return all
}
