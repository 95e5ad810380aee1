package features

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/harness"
)

const (
	// soakLimit replaces a scenario's usual limit, and errandLimit bounds one flow with all its waits for leases.
	soakLimit   = 45 * time.Minute
	errandLimit = 5 * time.Minute
	errandPause = 200 * time.Millisecond
)

// onlyInSoak skips the scenario unless CUSTODY_SOAK=1, and then gives it time.
func (w *world) onlyInSoak() {
	if os.Getenv("CUSTODY_SOAK") != "1" {
		w.t.Skip("this is long: make soak runs it")
	}
	var cancel context.CancelFunc
	w.ctx, cancel = context.WithTimeout(context.WithoutCancel(w.ctx), soakLimit)
	w.later(func() error { cancel(); return nil })
}

// node is a process that may be down. Nothing is sent to it then, since its port is no longer its own.
type node struct {
	*harness.Server
	down atomic.Bool
}

// lane is the administrator of a tenant in which one errand runs at a time, so all its events are that errand's.
type lane struct {
	by    *caller
	nodes []*node
	// seen holds the id of every event that the lane has read, and after is the last one's sequence.
	seen  []string
	after string
	// acknowledged and unanswered count the writes that succeeded, and the tries that met a 503 or no server.
	acknowledged, unanswered atomic.Int64
}

// newLane makes a tenant, unless it is "default".
func (w *world) newLane(tenant string, nodes ...*node) *lane {
	by := *w.as("admin")
	if by.tenant = tenant; tenant != "default" {
		w.addUser("admin", tenant, tenant)
		by = *w.as(tenant)
	}
	past := w.events(&by)
	return &lane{by: &by, nodes: nodes, after: past[len(past)-1].text("sequence")}
}

// errand is one flow, done by a client that tries again after a 503 or a broken connection, and after nothing else.
type errand struct {
	*world
	*lane
	// log is what the errand has caused so far.
	log []value
	// least and most bound the number of events of each type: a write that got no answer may have landed.
	least, most map[string]int
}

// aside turns the failure of a check into an error, so that checks can run outside the scenario's goroutine.
type aside struct{ godog.TestingT }

type asideFailure struct{ error }

func (aside) Fatalf(format string, args ...any) { panic(asideFailure{fmt.Errorf(format, args...)}) }

// checked returns the first check that fails in do.
func checked(do func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure, ours := cause.(asideFailure)
			if !ours {
				panic(cause)
			}
			err = failure.error
		}
	}()
	do()
	return nil
}

// errGivenUp excuses a flow whose job was interrupted so often that the server ended it as failed.
var errGivenUp = errors.New("a job was given up")

// run does a flow, waits for all the work that it asked for, and checks what the log holds of it.
func (l *lane) run(w *world, flow func(*errand)) error {
	ctx, cancel := context.WithTimeout(w.ctx, errandLimit)
	defer cancel()
	e := &errand{world: &world{ctx: ctx, t: aside{w.t}}, lane: l, least: map[string]int{}, most: map[string]int{}}
	outcome := checked(func() { flow(e) })
	if err := checked(func() { e.settle(); e.nothingTwice(e.log) }); err != nil {
		return errors.Join(outcome, err)
	}
	if slices.ContainsFunc(e.log, givenUp) {
		return errors.Join(errGivenUp, outcome)
	} else if outcome != nil {
		return outcome
	}
	for kind, least := range e.least {
		if count := len(where(e.log, "type", kind)); count < least || count > e.most[kind] {
			return fmt.Errorf("%d writes were acknowledged of %d tried, but there are %d of %s", least, e.most[kind], count, kind)
		}
	}
	return nil
}

func (e *errand) pause(waitingFor any) {
	select {
	case <-time.After(errandPause):
	case <-e.ctx.Done():
		e.t.Fatalf("gave up waiting for %v", waitingFor)
	}
}

// insist sends a request, to any process that is up, until it is answered.
func (e *errand) insist(by *caller, method, path string, body any) (answer harness.Response, tries int) {
	for {
		to := e.nodes[rand.IntN(len(e.nodes))]
		if to.down.Load() {
			e.pause("a process")
			continue
		}
		tries++
		answer, err := by.At(to.Server).Do(e.ctx, method, path, body)
		if err == nil && answer.Status != http.StatusServiceUnavailable {
			return answer, tries
		}
		e.unanswered.Add(1)
		e.pause(fmt.Sprint(answer, err))
	}
}

func (e *errand) read(path string) value {
	answer, _ := e.insist(e.by, http.MethodGet, path, nil)
	e.must(answer.Decode(http.StatusOK, nil))
	content, _ := parse(answer.Body)
	return content
}

// write sends a request that causes one event of a type.
func (e *errand) write(kind, method, path string, body any) value {
	return e.writeAs(e.by, kind, method, path, body)
}

func (e *errand) post(kind, path string, body any) value {
	return e.write(kind, http.MethodPost, path, body)
}

func (e *errand) writeAs(by *caller, kind, method, path string, body any) value {
	answer, tries := e.insist(by, method, path, body)
	doneAlready := tries > 1 && (answer.Status == http.StatusConflict || method == http.MethodDelete && answer.Status == http.StatusNotFound)
	e.require(answer.Status < http.StatusBadRequest || doneAlready, "%s", answer)
	e.acknowledged.Add(1)
	e.least[kind]++
	e.most[kind] += tries
	content, _ := parse(answer.Body)
	return content
}

// settle reads the tenant's history until every job that it asks for has ended.
func (e *errand) settle() {
	for {
		page := e.read(history + "?limit=1000&after=" + e.after)
		for _, event := range page.at("items").list() {
			if e.after = event.text("sequence"); event.text("tenant_id") == e.by.tenant {
				e.log, e.seen = append(e.log, event), append(e.seen, event.text("id"))
			}
		}
		if page.at("next").raw != nil {
			continue
		}
		open := openJobs(e.log)
		if len(open) == 0 {
			return
		}
		e.pause(open)
	}
}

// caused waits for the errand's work, and counts its events of a type, among those whose data has the fields given as name, value.
func (e *errand) caused(count int, kind string, fields ...string) []value {
	e.settle()
	found := where(e.log, "type", kind)
	for i := 0; i < len(fields); i += 2 {
		found = where(found, "data."+fields[i], fields[i+1])
	}
	e.require(len(found) == count, "want %d of %s %s, but there are %d; the jobs failed with %q", count, kind, fields, len(found),
		column(where(e.log, "type", "job.errored.v1"), "data.error"))
	return found
}
