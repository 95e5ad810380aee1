package features

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/harness"
)

const (
	// soakLimit replaces a scenario's usual limit, and errandLimit bounds one flow with all its waits for leases.
	soakLimit   = 45 * time.Minute
	errandLimit = 5 * time.Minute
	// errandPause spaces the tries of a request. The looks at what is awaited go from firstLook to slowestLook apart.
	errandPause = 200 * time.Millisecond
	firstLook   = 25 * time.Millisecond
	slowestLook = time.Second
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

// laneTenants names the tenants of an installation's lanes, and gives the settings that they need.
// The first is "default", which alone may emulate. The others may call the scenario's own servers.
func laneTenants(count int) (names []string, settings string) {
	names = []string{"default"}
	// The timeout is also most of the lease that a webhook's lost round leaves.
	settings = fmt.Sprint(manyLogins, " ", engagementFlag, " ", engagementUnlock, " --outbound-timeout 10s")
	for len(names) < count {
		name := unique("lane")
		names, settings = append(names, name), settings+" --outbound-allow 127.0.0.1@"+name
	}
	return names, settings
}

// newLane makes a tenant, unless it is "default".
func (w *world) newLane(tenant string, nodes ...*node) *lane {
	by := *w.as("admin")
	if by.tenant = tenant; tenant != "default" {
		w.tenants[tenant] = w.call(&by, http.MethodPost, tenants, object{"name": tenant}, http.StatusCreated).text("tenant_id")
		w.addUser("admin", tenant, tenant)
		by = *w.as(tenant)
	}
	return &lane{by: &by, nodes: nodes, after: w.get(&by, history+"?limit=1&before=1000000000").text("items.0.sequence")}
}

// errand is one flow, done by a client that tries again after a 503 or a broken connection, and after nothing else.
type errand struct {
	*world
	*lane
	// log is what the errand has caused so far.
	log []value
	// writes counts the acknowledged writes by the type of their event, of which the log must hold as many.
	writes map[string]int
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

func (l *lane) newErrand(ctx context.Context, t godog.TestingT) *errand {
	return &errand{world: &world{ctx: ctx, t: t}, lane: l, writes: map[string]int{}}
}

// run does a flow, waits for all the work that it asked for, and checks what the log holds of it.
func (l *lane) run(w *world, flow func(*errand)) error {
	ctx, cancel := context.WithTimeout(w.ctx, errandLimit)
	defer cancel()
	e := l.newErrand(ctx, aside{w.t})
	err := checked(func() {
		flow(e)
		e.settle()
		e.nothingTwice(e.log)
		for kind, acknowledged := range e.writes {
			count := len(where(e.log, "type", kind))
			e.require(count == acknowledged, "%d writes were acknowledged, but there are %d of %s", acknowledged, count, kind)
		}
	})
	return errors.Join(err, e.end(err != nil))
}

func (e *errand) pause(length time.Duration, waitingFor any) {
	select {
	case <-time.After(length):
	case <-e.ctx.Done():
		e.t.Fatalf("gave up waiting for %v", waitingFor)
	}
}

// until looks less and less often, since a long wait is one for a lease.
func (e *errand) until(what string, holds func() bool) {
	for pause := firstLook; !holds(); pause = min(2*pause, slowestLook) {
		e.pause(pause, what)
	}
}

// insist sends a request, to any process that is up, until it is answered.
func (e *errand) insist(by *caller, method, path string, body any) (answer harness.Response, tries int) {
	for {
		to := e.nodes[rand.IntN(len(e.nodes))]
		if to.down.Load() {
			e.pause(errandPause, "a process")
			continue
		}
		tries++
		answer, err := by.At(to.Server).Do(e.ctx, method, path, body)
		if err == nil && answer.Status != http.StatusServiceUnavailable {
			return answer, tries
		}
		e.unanswered.Add(1)
		e.pause(errandPause, fmt.Sprint(answer, err))
	}
}

// answered sends a request that must get this status. It has no key, so it must be one that is safe to repeat.
func (e *errand) answered(status int, method, path string, body any) value {
	answer, _ := e.insist(e.by, method, path, body)
	e.must(answer.Decode(status, nil))
	content, _ := parse(answer.Body)
	return content
}

func (e *errand) read(path string) value { return e.answered(http.StatusOK, http.MethodGet, path, nil) }

// write sends a request that causes one event of a type, however often it is tried.
func (e *errand) write(kind, method, path string, body any) value {
	return e.writeAs(e.by, kind, method, path, body)
}

func (e *errand) post(kind, path string, body any) value {
	return e.write(kind, http.MethodPost, path, body)
}

// writeAs gives all the tries of a POST one key. A DELETE takes none, so its repeat may find the work done.
func (e *errand) writeAs(by *caller, kind, method, path string, body any) value {
	if method == http.MethodPost {
		by = by.with(idempotencyKey, unique("key"))
	}
	answer, tries := e.insist(by, method, path, body)
	gone := answer.Status == http.StatusNotFound || answer.Status == http.StatusConflict
	e.require(answer.Status < http.StatusBadRequest || method == http.MethodDelete && tries > 1 && gone, "%s", answer)
	e.acknowledged.Add(1)
	e.writes[kind]++
	content, _ := parse(answer.Body)
	return content
}

// readOn returns the events after a sequence that a query selects, and moves the sequence past them.
func (e *errand) readOn(after *string, query string) (found []value) {
	for {
		page := e.read(history + "?limit=1000&after=" + *after + query)
		for _, event := range page.at("items").list() {
			found, *after = append(found, event), event.text("sequence")
		}
		if page.at("next").raw == nil {
			return found
		}
	}
}

// settle reads the tenant's history until every job that it asks for has ended.
func (e *errand) settle() {
	e.until("the jobs to end", func() bool {
		for _, event := range where(e.readOn(&e.after, ""), "tenant_id", e.by.tenant) {
			e.log, e.seen = append(e.log, event), append(e.seen, event.text("id"))
		}
		return len(openJobs(e.log)) == 0
	})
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
