package features

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"
)

const sourcesPath = "/api/sources"

// withSettings captures JSON that adds to the usual settings of a source.
const withSettings = `(?: with '(.*)')?`

type sourceSteps struct {
	*world
	// url is that of "the feed", and id that of "the source", which owner added.
	url, id string
	owner   *caller
}

func (w *world) StepsSources(sc scenarioContext) {
	s := &sourceSteps{world: w}
	sc.Step(`^the feed server lists `+quoted+`$`, func(lines string) { s.list(split(lines)) })
	sc.Step(`^the feed server lists (\d+) domains$`, func(count int) {
		lines := make([]string, count)
		for i := range lines {
			lines[i] = fmt.Sprintf("listed-%d.example", i)
		}
		s.list(lines)
	})
	sc.Step(`^`+quoted+` adds the feed as a source`+withSettings+`$`, func(by, settings string) { s.add(by, s.feed(settings)) })
	sc.Step(`^`+quoted+` adds a source with '(.*)'$`, func(by, settings string) { s.add(by, s.over(object{"name": "Partner"}, settings)) })
	sc.Step(`^`+quoted+` changes the source with '(.*)'$`, func(by, settings string) {
		w.call(w.as(by), http.MethodPatch, s.path(), []byte(settings), http.StatusOK)
	})
	sc.Step(`^`+quoted+` deletes the source$`, func(by string) { w.call(w.as(by), http.MethodDelete, s.path(), nil, http.StatusNoContent) })
	sc.Step(`^`+quoted+` withdraws all trust from the source$`, func(by string) {
		w.call(w.as(by), http.MethodPost, "/api/retractions", object{"source_id": s.id, "reason": "Poisoned"}, http.StatusCreated)
	})
	var retraction string
	sc.Step(`^`+quoted+` takes back the source's newest ingest$`, func(by string) {
		request := object{"ingest_id": w.get(w.as(by), s.path()+"/ingests").text("items.0.ingest_id"), "reason": retractionReason}
		retraction = w.call(w.as(by), http.MethodPost, retractionsPath, request, http.StatusCreated).text("id")
	})
	sc.Step(`^`+quoted+` lets that ingest count again$`, func(by string) {
		w.call(w.as(by), http.MethodDelete, retractionsPath+"/"+retraction, nil, http.StatusNoContent)
	})
	sc.Step(`^`+quoted+` pushes `+quoted+` to the source$`, func(by, values string) {
		w.call(w.as(by), http.MethodPost, "/ingest?format=list&source_id="+s.id, []byte(strings.Join(split(values), "\n")), http.StatusOK)
	})
	sc.Step(`^these settings of a source are refused to `+quoted+`:$`, func(by string, table *godog.Table) {
		for _, row := range rows(table) {
			w.act(w.as(by), http.MethodPost, sourcesPath, s.feed(row["settings"]))
			w.refused(http.StatusUnprocessableEntity, row["naming"])
		}
		w.expect(w.get(w.as(by), sourcesPath), "total", 0)
	})
	s.previewSteps(sc)
	s.readSteps(sc)
	s.accessSteps(sc)
	s.pollSteps(sc)
	s.scheduleSteps(sc)
	s.pollingSteps(sc)
}

func (s *sourceSteps) path() string { return sourcesPath + "/" + s.id }

func (s *sourceSteps) read() value { return s.get(s.owner, s.path()) }

func (s *sourceSteps) list(lines []string) {
	s.url = s.feeds().SetFile("/feed.txt", []byte(strings.Join(lines, "\n")+"\n"))
}

func (s *sourceSteps) feed(settings string) object {
	return s.over(object{"name": "Parked domains", "kind": "list", "url": s.url}, settings)
}

func (s *sourceSteps) over(usual object, settings string) object {
	if settings != "" {
		maps.Copy(usual, s.parse([]byte(settings)).fields())
	}
	return usual
}

func (s *sourceSteps) add(by string, settings object) {
	s.owner = s.as(by)
	s.id = s.call(s.owner, http.MethodPost, sourcesPath, settings, http.StatusCreated).text("id")
}

func (s *sourceSteps) previewSteps(sc scenarioContext) {
	var before footprint
	sc.Step(`^`+quoted+` previews the feed as a source`+withSettings+`$`, func(by, settings string) {
		body := s.feed(settings)
		delete(body, "name")
		before = s.footprint()
		s.act(s.as(by), http.MethodPost, sourcesPath+"/preview", body)
	})
	sc.Step(`^the preview shows `+quoted+`, and nothing was recorded or stored$`, func(values string) {
		s.expect(s.answer(), "received", len(split(values)), "rejected", 0, "more", false)
		s.expectList("the preview", column(s.answer().at("objects").list(), "object.name"), split(values))
		s.require(s.footprint() == before, "there was %+v, and is %+v", before, s.footprint())
	})
}

func (s *sourceSteps) readSteps(sc scenarioContext) {
	sc.Step(`^the source reads '(.*)'$`, func(fields string) {
		source := s.read()
		for field, want := range s.parse([]byte(fields)).fields() {
			s.expectFields(source, field)
			s.expect(source, field, want)
		}
	})
	sc.Step(`^the source is next polled in (\d+) minutes$`, func(minutes int) {
		wait := time.Until(s.nextPoll())
		s.require(wait.Round(2*time.Minute) == time.Duration(minutes)*time.Minute, "it is polled in %s", wait)
	})
	sc.Step(`^the source makes `+quoted+` live$`, func(values string) {
		s.expectSet("its live objects", column(s.all(s.owner, "/api/objects?live=true&source_id="+s.id), "object.name"), split(values))
		s.expect(s.read(), "live_values", len(split(values)))
	})
	sc.Step(`^the source's objects are marked `+quoted+`$`, func(level string) {
		s.expectList("the markings", slices.Compact(column(s.all(s.owner, "/api/objects?source_id="+s.id), "tlp")), []string{level})
	})
	sc.Step(`^the source's ingests are:$`, func(table *godog.Table) {
		ingests, want := s.all(s.owner, s.path()+"/ingests"), rows(table)
		s.require(len(ingests) == len(want), "its ingests are %v", ingests)
		for i, row := range want {
			for field, cell := range row {
				s.expect(ingests[i], field, cell)
			}
			s.expect(s.get(s.owner, "/ingest/"+ingests[i].text("ingest_id")), "status", row["status"], "received", row["received"])
		}
	})
	var noted value
	var sequence string
	sc.Step(`^the source is noted as it stands$`, func() {
		noted, sequence = s.read(), column(s.events(s.as("admin"), "type", "source.poll_succeeded.v1"), "sequence")[0]
	})
	sc.Step(`^an auditor reads the source as noted, as of then$`, func() {
		s.addUser("auditor", "auditor", "")
		then := s.get(s.as("auditor"), s.path()+"?as_of="+sequence)
		s.require(then.String() == noted.String(), "it read %s, and reads %s", noted, then)
	})
	sc.Step(`^the overview and the metrics show the source failing, which the history announces once$`, func() {
		s.call(s.owner, http.MethodPost, sourcesPath, object{"name": "Newer, and sound", "kind": "push"}, http.StatusCreated)
		s.expect(s.get(s.owner, "/api/overview"), "sources.0.id", s.id, "sources.0.failures", 2, "sources.1.failures", 0)
		s.expectFailing(1)
	})
	sc.Step(`^the workspace of `+quoted+` is empty, and no source is failing$`, func(by string) {
		s.expect(s.get(s.as(by), "/api/objects"), "total", 0)
		s.expectFailing(0)
	})
	sc.Step(`^`+quoted+` lists no source, and still finds `+quoted+` live$`, func(by, text string) {
		s.expect(s.get(s.as(by), sourcesPath), "total", 0)
		s.call(s.as(by), http.MethodGet, s.path(), nil, http.StatusNotFound)
		s.expect(s.lookUpAll(s.as(by), []string{text})[0], "live", true, "indicators.0.sources.0", "Parked domains")
	})
}

func (s *sourceSteps) nextPoll() time.Time {
	at, err := time.Parse(time.RFC3339, s.read().text("next_poll_at"))
	s.must(err)
	return at
}

func (s *sourceSteps) expectFailing(count int) {
	s.addKey("scraper", "default", object{"scopes": []string{"metrics"}})
	metrics, err := s.as("scraper").Do(s.ctx, http.MethodGet, "/metrics", nil)
	s.must(err)
	line := fmt.Sprintf("custody_sources{state=\"failing\"} %d\n", count)
	s.require(strings.Contains(string(metrics.Body), line), "the metrics lack %s", line)
	announced := s.events(s.as("admin"), "type", "source.failing.v1")
	s.require(len(announced) == count, "the history has %v", announced)
}
