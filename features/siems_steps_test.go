package features

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"github.com/cucumber/godog"
	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/testkit/searchserver"
)

const (
	siemsPath    = "/api/siems"
	siemPassword = "known-to-the-cluster-alone"
)

type siemSteps struct {
	*world
	clusterURL  string
	sawPassword atomic.Bool
	owner       *caller
	id          string
}

func (w *world) StepsSIEMs(sc scenarioContext) {
	s := &siemSteps{world: w}
	s.clusters(sc)
	s.managing(sc)
	s.sweeping(sc)
}

func (s *siemSteps) clusters(sc scenarioContext) {
	sc.Step(`^a cluster that is down$`, func() {
		down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			s.sawPassword.Store(password == siemPassword)
			w.WriteHeader(http.StatusServiceUnavailable)
		}))
		s.later(func() error { down.Close(); return nil })
		s.clusterURL = down.URL
	})
	sc.Step(`^the cluster was sent the password$`, func() { s.require(s.sawPassword.Load(), "it was not") })
	sc.Step(`^a real OpenSearch, whose index `+quoted+` holds:$`, func(index string, records *godog.DocString) {
		cluster, err := searchserver.Start(s.ctx)
		if errors.Is(err, searchserver.ErrMissing) {
			s.t.Skip(err.Error())
		}
		s.must(err)
		s.later(func() error { cluster.Close(); return nil })
		s.must(cluster.Index(s.ctx, index, strings.Split(records.Content, "\n")...))
		s.clusterURL = cluster.URL
	})
}

func (s *siemSteps) managing(sc scenarioContext) {
	sc.Step(`^`+quoted+` adds that cluster as the SIEM `+quoted+`, for `+quoted+`$`, func(by, name, index string) {
		request := object{"name": name, "url": s.clusterURL, "index": index, "credential": object{"username": "custody", "password": siemPassword}}
		s.owner = s.as(by)
		s.id = s.call(s.owner, http.MethodPost, siemsPath, request, http.StatusCreated).text("id")
	})
	sc.Step(`^the SIEM is listed and in the history, without its password$`, func() {
		listed, history := s.get(s.owner, siemsPath), fmt.Sprint(s.events(s.owner))
		s.expect(listed, "items.0.id", s.id, "items.0.time_field", "@timestamp", "items.0.has_credential", true)
		s.require(strings.Contains(history, s.id) && !strings.Contains(fmt.Sprint(listed, history), siemPassword), "%s %s", listed, history)
	})
	sc.Step(`^every route of the SIEM refuses `+quoted+` with (\d+)$`, func(by string, status int) {
		for _, route := range []string{"POST ", "GET ", "GET /" + s.id, "DELETE /" + s.id} {
			method, below, _ := strings.Cut(route, " ")
			s.call(s.as(by), method, siemsPath+below, nil, status)
		}
	})
	sc.Step(`^the SIEM is removed$`, func() {
		s.call(s.owner, http.MethodDelete, siemsPath+"/"+s.id, nil, http.StatusNoContent)
		s.call(s.owner, http.MethodDelete, siemsPath+"/"+s.id, nil, http.StatusNotFound)
	})
	sc.Step(`^these settings of a SIEM are refused to `+quoted+`:$`, func(by string, table *godog.Table) {
		for _, row := range rows(table) {
			request := object{"name": "SIEM", "url": s.server.URL(), "index": "logs"}
			s.must(json.Unmarshal([]byte(row["settings"]), &request))
			s.act(s.as(by), http.MethodPost, siemsPath, request)
			s.refused(http.StatusUnprocessableEntity, row["naming"])
		}
	})
}

func (s *siemSteps) sweeping(sc scenarioContext) {
	sc.Step(`^a sweep of the SIEM for `+quoted+` is incomplete, because `+quoted+`$`, func(text, cause string) {
		job := s.sweep(text)
		s.expect(job, "result.complete", false)
		s.require(strings.Contains(job.String(), s.id) && strings.Contains(job.String(), cause), "%s", job)
	})
	sc.Step(`^a sweep of the SIEM for `+quoted+` is complete, with (\d+) records from `+quoted+` to `+quoted+`$`,
		func(text string, count int, first, last string) {
			s.expect(s.sweep(text), "result.complete", true, "result.seen.0.count", count,
				"result.seen.0.first_seen", first+"T00:00:00Z", "result.seen.0.last_seen", last+"T00:00:00Z")
		})
	sc.Step(`^a sweep for `+quoted+` asks no SIEM, and is complete$`, func(text string) {
		job := s.sweep(text)
		s.expect(job, "result.complete", true)
		s.require(!strings.Contains(job.String(), s.id), "%s", job)
	})
}

func (s *siemSteps) sweep(text string) (job value) {
	id := s.call(s.owner, http.MethodPost, "/api/sweeps", object{"values": []string{text}}, http.StatusAccepted).text("job_id")
	s.eventually("the sweep to succeed", func() bool {
		job = s.get(s.owner, "/api/jobs/"+id)
		return job.text("status") == "success"
	})
	return job
}

func (r *replayWorker) addSIEM() {
	request := object{"name": r.word(), "url": r.server.URL() + "/healthz", "index": "logs-*", "credential": object{"username": r.word()}}
	r.keep("siem", r.post(siemsPath, request), "id")
}

func (r *replayWorker) removeSIEM() {
	if ids := r.made["siem"]; len(ids) > 1 {
		r.do(http.MethodDelete, siemsPath+"/"+ids[r.dice.IntN(len(ids)-1)], nil) // the newest stays
	}
}
