package features

import (
	"net/http"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/feedserver"
)

// feedFaults are the ways in which "the feed server" can misbehave.
func feedFaults() map[string]feedserver.Fault {
	return map[string]feedserver.Fault{
		"never answers":             feedserver.Silent,
		"trickles for ever":         feedserver.Trickling,
		"sends without end":         feedserver.Endless,
		"cuts its answers short":    feedserver.CutShort,
		"redirects in a circle":     feedserver.Circling,
		"asks for a pause of a day": feedserver.Pausing(24 * time.Hour),
		"serves an error page":      feedserver.ErrorPage,
		"answers 500":               feedserver.Answering(http.StatusInternalServerError, "sorry"),
		"recovers":                  nil,
	}
}

func (w *world) StepsFeedServer(sc scenarioContext) {
	var counted int
	sc.Step(`^a server that may call the feed server(?:, started with `+quoted+`)?$`, w.serveCallingLoopback)
	sc.Step(`^the feed server has the file `+quoted+`:$`, func(name string, content *godog.DocString) {
		w.feeds().SetFile("/"+name, []byte(content.Content+"\n"))
	})
	sc.Step(`^the feed server demands the header `+quoted+` with `+quoted+`$`, func(header, value string) {
		w.feeds().Demand(header, value)
	})
	for does, fault := range feedFaults() {
		sc.Step(`^the feed server `+does+`$`, func() { w.feeds().Break(0, fault) })
	}
	sc.Step(`^the feed server's requests are counted from now$`, func() { counted = len(w.feeds().Requests()) })
	sc.Step(`^the feed server has had (\d+) requests?$`, func(want int) {
		got := len(w.feeds().Requests()) - counted
		w.require(got == want, "the feed server has had %d requests, want %d", got, want)
	})
}

// feeds is "the feed server", which starts when it is first needed.
func (w *world) feeds() *feedserver.Server {
	if w.feedServer == nil {
		w.feedServer = w.startFeedServer()
	}
	return w.feedServer
}

func (w *world) startFeedServer() *feedserver.Server {
	server := feedserver.Start()
	w.later(func() error { server.Close(); return nil })
	return server
}

// serveCallingLoopback moves the scenario to a server of its own, at which the home tenant alone may call 127.0.0.1.
func (w *world) serveCallingLoopback(settings string) {
	home := unique("home")
	w.serve(configure(w.newServer(), "--outbound-allow 127.0.0.1@"+home+" "+settings))
	w.tenants["home"] = w.call(w.as("admin"), http.MethodPost, "/api/admin/tenants", object{"name": home}, http.StatusCreated).text("tenant_id")
}
