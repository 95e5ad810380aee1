package features

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
)

func (w *world) StepsOverload(sc scenarioContext) {
	sc.Step(`^a server capped at (\d+) MiB(?:, with `+quoted+`)?$`, w.serveCapped)
	sc.Step(`^a scraper `+quoted+` of the tenant `+quoted+`$`, func(name, tenant string) {
		w.addKey(name, tenant, object{"scopes": []string{"metrics"}})
	})
	sc.Step(`^the probes and the kill switch answer$`, w.vitalsAnswer)
	sc.Step(`^the probes, the kill switch and ordinary requests answer$`, func() {
		w.vitalsAnswer()
		w.get(w.as("admin"), investigations)
		w.call(w.as("admin"), http.MethodPost, investigations, object{"title": "As usual"}, http.StatusCreated)
	})
	sc.Step(`^the server's memory has stayed under (\d+) MiB$`, func(mebibytes int64) {
		peak, err := w.server.PeakRSS()
		w.must(err)
		w.t.Logf("peak memory: %d MiB", peak/mebibyte)
		w.require(peak < mebibytes*mebibyte, "the peak was %d MiB", peak/mebibyte)
	})
	sc.Step(`^another tenant's ingest is accepted$`, func() {
		w.addKey("neighbour", "other", object{"scopes": []string{"ingest"}})
		w.call(w.as("neighbour"), http.MethodPost, "/ingest", bundleOf(indicator()).body, http.StatusOK)
	})
	(&crowdSteps{world: w}).steps(sc)
}

// serveCapped starts a server under RLIMIT_DATA, past which the Go runtime dies. RLIMIT_AS would not do:
// it counts what is only reserved. The limit is the soft one, since the rule engines set their own.
func (w *world) serveCapped(mebibytes int, settings string) {
	if runtime.GOOS != "linux" {
		w.t.Skip("skipped: capping a process's memory needs Linux")
	}
	server, script := configure(w.newServer(), settings), filepath.Join(w.tempDir(), "capped")
	w.must(os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\nulimit -S -d %d && exec '%s' \"$@\"\n", mebibytes<<10, server.Binary), 0o700))
	server.Binary = script
	w.serve(server)
	(&serverSteps{world: w}).builtInKeys("intake", "red team")
	w.as("admin") // logs in before any flood
}

func (w *world) vitalsAnswer() {
	w.get(w.as("nobody"), "/healthz")
	w.get(w.as("nobody"), "/readyz")
	w.call(w.as("red team"), http.MethodPost, engagementKill, object{"reason": "overload"}, http.StatusOK)
}
