package features

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/internal/testkit/harness"
)

// replayPoint is a moment in the history, with what each tenant's administrator read at it.
type replayPoint struct {
	sequence int
	answers  map[*replayWorker][]replayAnswer
}

type replayAnswer struct {
	route, path string
	harness.Response
}

var (
	replayParameter = regexp.MustCompile(`\{[^}]+\}`)
	// replayCountdown matches the fields that change with no event.
	replayCountdown = regexp.MustCompile(`"token_remaining_seconds":[\d.]+|"since":"[^"]*"`)
)

// replayKinds says what fills a route's parameter, by the route or else by what comes before the parameter.
var replayKinds = map[string]string{
	"/api/retractions/": "retraction",
	"/analyses/":        "analysis", "/api/admin/users/": "user", "/api/analysis/investigations/": "investigation", "/api/analysis/reports/": "report",
	"/api/investigations/": "investigation", "/api/jobs/": "job", "/api/objects/": "object", "/api/prefs/": "preference", "/api/rules/": "rule",
	"/api/v1/runs/": "run", "/api/v1/scenarios/": "scenario", "/api/v1/stix/results/": "run", "/ingest/": "ingest", "/jobs/": "analysis",
	"/api/allowlist/": "allowed", "/api/objects/{id}/coverage": "campaign",
	"/api/admin/webhooks/": "webhook",
	"/api/siems/":          "siem",
	"/api/alerts/":         "alert",
	"/api/sources/":        "source",
	"/logs/":               "log batch",
}

// replayVariants are further queries, where a route has other forms or filters.
var replayVariants = map[string][]string{
	"/api/analysis/reports/{id}":               {"?format=markdown", "?format=html"},
	"/api/analysis/investigations/{id}/bundle": {"?tlp=green"},
	"/api/objects":                             {"?page_size=200", "?value=host-1.example", "?q=heron", "?filed=false"},
	"/api/audit/events":                        {"?format=csv&type=ingest.decided.v1"},
}

// findRoutes divides the documented reads by whether they take as_of.
func (s *replaySteps) findRoutes() {
	paths := s.get(s.as("nobody"), "/api/openapi.json").at("paths").fields()
	for _, route := range slices.Sorted(maps.Keys(paths)) {
		switch operations := (value{paths[route]}); {
		case where(operations.at("get.parameters").list(), "name", "as_of") != nil:
			s.routes = append(s.routes, route)
		case operations.has("get"):
			s.presentOnly = append(s.presentOnly, route)
		}
	}
}

// paths fills a route with the first of its kind, the last, and one more.
func (r *replayWorker) paths(route string) (paths []string) {
	if strings.HasPrefix(route, redTeamAPI) && r.by.tenant != "" {
		return nil // emulation is for the default tenant
	}
	filled := []string{route}
	if prefix, _, found := strings.Cut(route, "{"); found {
		ids := r.made[cmp.Or(replayKinds[route], replayKinds[prefix])]
		r.require(ids != nil, "the random work makes nothing that %s could read", route)
		filled = nil
		for _, id := range []string{ids[0], r.oneOf(ids...), ids[len(ids)-1]} {
			filled = append(filled, replayParameter.ReplaceAllString(route, id))
		}
	}
	for _, path := range slices.Compact(filled) {
		paths = append(paths, path)
		for _, query := range slices.Concat(replayVariants[route], r.variants[route]) {
			paths = append(paths, path+query)
		}
	}
	return paths
}

// catchUp reads on in the history, and reports whether anything but a seal has happened.
func (s *replaySteps) catchUp() (busy bool) {
	news := s.events(s.workers[0].by, "after", strconv.Itoa(len(s.log)))
	s.log = append(s.log, news...)
	return len(where(news, "type", "log.sealed.v1")) < len(news)
}

// record reads everything while nothing happens. Seals land unasked, so the history, which shows them, is read last and by itself.
func (s *replaySteps) record() {
	point := replayPoint{answers: map[*replayWorker][]replayAnswer{}}
	for _, worker := range s.workers {
		for _, route := range s.routes {
			for _, path := range worker.paths(route) {
				point.answers[worker] = append(point.answers[worker], replayAnswer{route: route, path: path})
			}
		}
	}
	read := func(ofHistory bool) {
		for worker, answers := range point.answers {
			for i, answer := range answers {
				if strings.Contains(answer.route, "/audit") == ofHistory {
					answers[i].Response = s.read(worker.by, answer.path)
				}
			}
		}
	}
	s.eventually("a quiet moment", func() bool {
		s.catchUp()
		if time.Sleep(100 * time.Millisecond); s.catchUp() {
			return false
		}
		if read(false); s.catchUp() {
			return false
		}
		point.sequence = len(s.log)
		read(true)
		s.catchUp()
		return point.sequence == len(s.log)
	})
	s.points = append(s.points, point)
}

// read takes any answer but a failure. The past, like the present, never asks for patience with a 503.
func (s *replaySteps) read(by *caller, path string) harness.Response {
	answer, err := by.Do(s.ctx, http.MethodGet, path, nil)
	s.must(err)
	s.require(answer.Status < http.StatusInternalServerError, "seed %d: %s", s.seed, answer)
	return answer
}

// compare holds a caller to the answers of a point, less those of some routes. Without asOf, it asks about the present.
func (s *replaySteps) compare(point replayPoint, of *replayWorker, by *caller, asOf string, except ...string) {
	faults := map[string]string{}
	for _, want := range point.answers[of] {
		if slices.Contains(except, want.route) {
			continue
		}
		path := replayAsOf(want.path, asOf)
		got := s.read(by, path)
		then, now := replayCountdown.ReplaceAll(want.Body, nil), replayCountdown.ReplaceAll(got.Body, nil)
		if got.Status != want.Status || !bytes.Equal(then, now) {
			from := replayFork(then, now)
			faults[want.route] = fmt.Sprintf("%s\n  then %d …%.300s\n  now  %d …%.300s", path, want.Status, then[from:], got.Status, now[from:])
		} else if sequence := got.Header.Get("X-As-Of-Sequence"); asOf != "" && got.Status == http.StatusOK && sequence != strconv.Itoa(point.sequence) {
			faults["header"] = fmt.Sprintf("%s is as of the sequence %q", path, sequence)
		}
	}
	s.require(len(faults) == 0, "seed %d, sequence %d:\n%s", s.seed, point.sequence, strings.Join(slices.Sorted(maps.Values(faults)), "\n"))
}

func replayAsOf(path, moment string) string {
	switch {
	case moment == "":
		return path
	case strings.Contains(path, "?"):
		return path + "&as_of=" + moment
	}
	return path + "?as_of=" + moment
}

// replayFork is a little before the first byte in which two texts differ.
func replayFork(a, b []byte) int {
	i := 0
	for i < min(len(a), len(b)) && a[i] == b[i] {
		i++
	}
	return max(0, i-100)
}
