package api_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/custody/custody/http/api"
)

// In a synctest bubble the clock moves only once every call is blocked, so these waits are exact and cost nothing.

// slow adds a route whose calls take this long.
func (s site) slow(method, path string, load api.Load, takes time.Duration) {
	api.Handle(s.API, api.Route{Method: method, Path: path, Open: true, Load: load}, func(*api.Call, noteInput) (string, error) {
		time.Sleep(takes)
		return "done", nil
	})
}

// begin returns once the call is blocked. It must succeed before the test ends.
func (s site) begin(call string, body io.Reader) {
	var running sync.WaitGroup
	running.Go(func() { s.send(call, body).is(200, "done") })
	s.t.Cleanup(running.Wait)
	synctest.Wait()
}

func TestAFloodOfOneKindLeavesRoomForTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := roomy()
		limits.Requests = 1
		s := newSite(t, limits)
		s.slow(http.MethodGet, "/a", api.Ordinary, time.Second)
		s.slow(http.MethodPost, "/a", api.Ordinary, time.Second)
		s.slow(http.MethodPost, "/upload", api.Upload, time.Second)
		s.slow(http.MethodPost, "/kill", api.Vital, 0)

		for call, limit := range map[string]string{"GET /a": "1 reads", "POST /a": "1 writes", "POST /upload": "1 unanswered uploads"} {
			s.begin(call, nil)
			s.send(call, nil).is(503, limit+" at once (--max-requests)").has("Retry-After", "2").has("Connection", "close")
		}
		s.send("POST /kill", nil).is(200, "done")
		if s.log.Len() > 0 {
			t.Errorf("the flood was logged: %s", s.log)
		}
		time.Sleep(2 * time.Second)
		s.send("GET /a", nil).is(200, "done")
	})
}

func TestACallWaitsItsTurnButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := roomy()
		limits.QueueWait = 6 * time.Second
		s := newSite(t, limits)
		s.slow(http.MethodGet, "/export", api.Export, 10*time.Second)
		start := time.Now()

		s.begin("GET /export", nil)
		s.send("GET /export", nil).is(503, "1 exports at once (--max-exports)")
		refused := time.Since(start)
		s.send("GET /export", nil).is(200, "done")
		if served := time.Since(start); refused != 6*time.Second || served != 20*time.Second {
			t.Errorf("refused after %s, and served after %s", refused, served)
		}
	})
}

func TestAFullQueueRefusesAtOnceAndServesInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, roomy())
		var served atomic.Int32
		route := api.Route{Method: http.MethodGet, Path: "/export", Open: true, Load: api.Export}
		api.Handle(s.API, route, func(c *api.Call, _ api.None) (string, error) {
			if turn := int64(served.Add(1)); turn != c.Request.ContentLength {
				t.Errorf("call %d had turn %d", c.Request.ContentLength, turn)
			}
			time.Sleep(time.Millisecond)
			return "done", nil
		})
		for i := range 1 + 128 {
			s.begin("GET /export", strings.NewReader(strings.Repeat(" ", i+1)))
		}
		s.send("GET /export", nil).is(503, "--max-exports")
		time.Sleep(time.Second)
	})
}

func TestAnUploadGivesUpItsTurnOnceAndEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := roomy()
		limits.QueueWait = time.Millisecond
		s := newSite(t, limits)
		route := api.Route{Method: http.MethodPost, Path: "/upload", Open: true, Load: api.Upload}
		api.Handle(s.API, route, func(c *api.Call, _ api.None) (string, error) {
			time.Sleep(time.Second)
			c.Uploaded()
			time.Sleep(10 * time.Second)
			return "done", nil
		})
		for range 2 {
			s.begin("POST /upload", nil)
			s.send("POST /upload", nil).is(503, "--max-uploads")
			time.Sleep(time.Second)
			s.send("POST /upload", nil).is(200, "done")
		}
	})
}

func TestLargeBodiesShareMemoryAndSmallOnesNeedNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := roomy()
		limits.JSONBytes, limits.QueueWait = 100<<10, time.Second
		s := newSite(t, limits)
		s.slow(http.MethodPost, "/slow", api.Ordinary, 10*time.Second)
		s.slow(http.MethodPost, "/fast", api.Ordinary, 0)

		s.begin("POST /slow", strings.NewReader(noteOf(200<<10))) // more than all the room, so it passes alone
		s.send("POST /fast", strings.NewReader(noteOf(70<<10))).is(503, "--max-json-memory")
		s.send("POST /fast", strings.NewReader(noteOf(60<<10))).is(200, "done")
		time.Sleep(10 * time.Second)
		s.send("POST /fast", strings.NewReader(noteOf(70<<10))).is(200, "done")
	})
}
