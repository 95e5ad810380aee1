package features

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/custody/custody/internal/testkit/harness"
)

// crowdSteps follow many clients that all do the same at once.
type crowdSteps struct {
	*world
	crowd *crowd
	idle  []net.Conn
}

// crowd counts how its clients were answered: by the status, and the flag that a refusal names last.
type crowd struct {
	ctx   context.Context
	leave context.CancelFunc
	size  int
	path  string

	mu       sync.Mutex
	outcomes map[string]int
}

// habit is what each client of a crowd does.
type habit struct {
	by           harness.Client
	method, path string
	body         func(c *crowd, client int) any
	neverReads   bool
}

func (s *crowdSteps) steps(sc scenarioContext) {
	sc.Step(`^a crowd of (\d+) (.+)$`, s.gather)
	sc.Step(`^(\d+) of the crowd (?:is|are) answered `+quoted+`$`, func(count int, outcome string) {
		s.await(func(got map[string]int) bool { return got[outcome] >= count })
		s.require(s.crowd.tally()[outcome] == count, "the crowd was answered %v", s.crowd.tally())
	})
	sc.Step(`^some of the crowd are answered `+quoted+`$`, func(outcome string) {
		s.await(func(got map[string]int) bool { return got[outcome] > 0 })
	})
	sc.Step(`^the whole crowd is answered `+quoted+`$`, s.allAnswered)
	sc.Step(`^(\d+) crowds of (\d+) (.+), each answered `+quoted+`$`, func(count, size int, name, allowed string) {
		for range count {
			s.gather(size, name)
			s.allAnswered(allowed)
		}
	})
	sc.Step(`^the crowd has had (\d+) seconds$`, func(seconds int) { time.Sleep(time.Duration(seconds) * time.Second) })
	sc.Step(`^all (\d+) ingests are accepted$`, func(count int) {
		s.eventually("the ingests", func() bool { return len(s.events(s.as("admin"), "type", "ingest.requested.v1")) == count })
	})
	sc.Step(`^the crowd leaves$`, func() { s.crowd.leave() })
	sc.Step(`^the crowd is dropped, which makes room for one more$`, s.dropped)
	sc.Step(`^(\d+) connections are opened that never finish a request$`, s.openIdle)
	sc.Step(`^the first (\d+) of those connections are closed$`, func(count int) {
		for i, conn := range s.idle[:count] {
			s.must(conn.SetReadDeadline(time.Now().Add(time.Second)))
			_, err := conn.Read(make([]byte, 1))
			s.require(err != nil && !errors.Is(err, os.ErrDeadlineExceeded), "connection %d is open: %v", i, err)
		}
	})
	sc.Step(`^the history holds (\d+) MiB of rules$`, func(size int) {
		for range 4 * size {
			s.call(s.as("admin"), http.MethodPost, rulesPath, ruleRequest("yaml", "Long", ruleOfSize(mebibyte/4)), http.StatusCreated)
		}
	})
}

func (s *crowdSteps) habit(name string) habit {
	ingest := func(body func(*crowd, int) any) habit {
		return habit{by: s.as("intake").Client, method: http.MethodPost, path: "/ingest", body: body}
	}
	submit := func(body func(*crowd, int) any) habit {
		return habit{by: s.as("intake").With("Content-Type", formType), method: http.MethodPost, path: "/submit", body: body}
	}
	open := func(body func(*crowd, int) any) habit {
		return habit{by: s.as("admin").Client, method: http.MethodPost, path: investigations, body: body}
	}
	ignore := func(path string) habit {
		return habit{by: s.as("admin").Client, method: http.MethodGet, path: path, neverReads: true}
	}
	switch name {
	case "each ingest an indicator":
		return ingest(func(*crowd, int) any { return bundleOf(indicator()).body })
	case "each upload a small sample":
		return submit(func(_ *crowd, i int) any { return fmt.Appendf(nil, "%sNote %d%s", formStart, i, formEnd) })
	case "stall in an ingest":
		return ingest(slowly(`["begun`, time.Hour))
	case "stall 15 MiB into an object":
		return ingest(slowly(`["`+filler(15, "MiB"), time.Hour))
	case "trickle a sample":
		return submit(slowly(formStart, 50*time.Millisecond))
	case "trickle a small JSON request":
		return open(slowly(`{"title":"`, 50*time.Millisecond))
	case "stall in a large JSON request":
		return open(slowly(`{"title":"`+filler(900, "KiB"), time.Hour))
	case "stall without a credential":
		return habit{by: s.server.Client(), method: http.MethodPost, path: "/ingest", body: slowly("[", time.Hour)}
	case "each test a rule on a fixture of 15 MiB":
		rule := s.call(s.as("admin"), http.MethodPost, rulesPath, ruleOfBeacons(), http.StatusCreated)
		body := fmt.Appendf(nil, `{"fixture":%s}`, bundleOf(indicator("description", filler(15, "MiB"))).body)
		return habit{by: s.as("admin").Client, method: http.MethodPost, path: rulesPath + "/" + rule.text("id") + "/test", body: func(*crowd, int) any { return body }}
	case "guess a password":
		return habit{by: s.server.Client(), method: http.MethodPost, path: "/api/auth/login", body: func(*crowd, int) any {
			return object{"username": "admin", "password": "not the password"}
		}}
	case "ask for the large object and never read":
		bundle, err := parse(s.parcel.body)
		s.must(err)
		return ignore(objectPath(bundle.at("objects").list()[1].text("id")))
	case "export the investigation":
		return habit{by: s.as("admin").Client, method: http.MethodGet, path: s.investigation.path() + "/bundle"}
	case "take an extract of the investigation":
		return habit{by: s.as("admin").Client, method: http.MethodGet, path: "/api/audit/export?subject=" + s.investigation.id}
	case "ask for the investigation and never read":
		return ignore(s.investigation.path())
	case "ask for 200 of its notes and never read":
		return ignore(s.investigation.path() + "/notes?page_size=200")
	case "export the investigation and never read":
		return ignore(s.investigation.path() + "/bundle")
	case "follow the history and never read":
		return ignore("/api/audit/events/stream?after=0")
	}
	s.t.Fatalf("no crowd knows how to %q", name)
	return habit{}
}

// slowly is a body that starts well, and then sends one byte at each interval.
func slowly(start string, interval time.Duration) func(*crowd, int) any {
	shared := []byte(start)
	return func(c *crowd, _ int) any { return io.MultiReader(bytes.NewReader(shared), trickle{c.ctx, interval}) }
}

type trickle struct {
	ctx      context.Context
	interval time.Duration
}

func (t trickle) Read(p []byte) (int, error) {
	select {
	case <-time.After(t.interval):
		return copy(p, "a"), nil
	case <-t.ctx.Done():
		return 0, t.ctx.Err()
	}
}

func (s *crowdSteps) gather(size int, name string) {
	h := s.habit(name)
	c := &crowd{size: size, path: h.path, outcomes: map[string]int{}}
	c.ctx, c.leave = context.WithCancel(s.ctx)
	var clients sync.WaitGroup
	for i := range size {
		clients.Go(func() {
			outcome := c.visit(h, i)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.outcomes[outcome]++
		})
	}
	s.crowd = c
	s.later(func() error { c.leave(); clients.Wait(); return nil })
}

var flagName = regexp.MustCompile(`--[a-z-]+`)

func (c *crowd) visit(h habit, client int) (outcome string) {
	var body any
	if h.body != nil {
		body = h.body(c, client)
	}
	answer, err := h.by.Open(c.ctx, h.method, h.path, body)
	if err != nil {
		return "a broken connection"
	}
	if h.neverReads && answer.StatusCode == http.StatusOK {
		return "200" // the body is closed when the crowd leaves
	}
	defer answer.Body.Close()
	outcome = fmt.Sprint(answer.StatusCode)
	if answer.StatusCode != http.StatusTooManyRequests && answer.StatusCode != http.StatusServiceUnavailable {
		if _, err := io.Copy(io.Discard, answer.Body); err != nil && answer.StatusCode == http.StatusOK {
			return "a broken connection"
		}
		return outcome
	}
	text, _ := io.ReadAll(answer.Body) // what is missing shows in the outcome
	flags := flagName.FindAllString(string(text), -1)
	if len(flags) == 0 || answer.Header.Get("Retry-After") == "" {
		return fmt.Sprintf("%s without a flag or without Retry-After: %s", outcome, text)
	}
	return outcome + " " + flags[len(flags)-1]
}

func (c *crowd) tally() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.outcomes)
}

func answerCount(outcomes map[string]int) (sum int) {
	for _, count := range outcomes {
		sum += count
	}
	return sum
}

// await fails as soon as every client has its answer, if the outcomes are not those wanted.
func (s *crowdSteps) await(wanted func(map[string]int) bool) {
	s.eventually("the crowd's answers", func() bool {
		got := s.crowd.tally()
		s.require(wanted(got) || answerCount(got) < s.crowd.size, "the crowd was answered %v\n%s", got, s.server.Log.Tail())
		return wanted(got)
	})
}

func (s *crowdSteps) allAnswered(allowed string) {
	s.await(func(got map[string]int) bool { return answerCount(got) == s.crowd.size })
	s.t.Logf("the crowd was answered %v", s.crowd.tally())
	for outcome := range s.crowd.tally() {
		s.require(slices.Contains(split(allowed), outcome), "the crowd was answered %v", s.crowd.tally())
	}
}

// dropped needs a crowd that has filled its bound, and is still there.
func (s *crowdSteps) dropped() {
	s.eventually("room for one more", func() bool {
		answer, err := s.as("admin").Open(s.ctx, http.MethodGet, s.crowd.path, nil)
		s.must(err)
		s.must(answer.Body.Close())
		time.Sleep(100 * time.Millisecond)
		return answer.StatusCode == http.StatusOK
	})
}

func (s *crowdSteps) openIdle(count int) {
	for range count {
		conn, err := new(net.Dialer).DialContext(s.ctx, "tcp", strings.TrimPrefix(s.server.URL(), "http://"))
		s.must(err)
		s.later(conn.Close)
		_, err = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: custody\r\n")
		s.must(err)
		s.idle = append(s.idle, conn)
	}
}
