package features

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"
	"github.com/google/uuid"

	"github.com/custody/custody/internal/testkit/feedserver"
)

// pollingSteps publish domains at the feed server, in the form of one kind of source.
type pollingSteps struct {
	*sourceSteps
	form    string
	domains []string
	// serial makes each domain and each date new.
	serial int
}

func (s *sourceSteps) pollingSteps(sc scenarioContext) {
	p := &pollingSteps{sourceSteps: s}
	sc.Step(`^the feed server publishes (\d+) domains as a (list|MISP feed|TAXII collection)$`, func(count int, form string) {
		p.form = form
		p.publish(count, 1)
	})
	sc.Step(`^the feed server publishes (\d+) more$`, func(count int) { p.publish(count, 1) })
	sc.Step(`^the first event is published again with another domain$`, func() {
		p.domains[0] = p.newDomain()
		p.publishEvent(0)
	})
	sc.Step(`^a poll by `+quoted+` brings all that was published$`, p.bringsAll)
	sc.Step(`^after (\d+) good answers, each of these fails a poll by `+quoted+` and changes nothing:$`, p.eachFails)
	sc.Step(`^`+quoted+` gets each object once from a TAXII server that:$`, func(by string, table *godog.Table) {
		for _, row := range table.Rows {
			p.pollQuirky(by, split(row.Cells[0].Value))
		}
	})

	var other *feedserver.Server
	sc.Step(`^the list moves to another origin$`, func() {
		other = s.startFeedServer()
		other.SetFile(strings.TrimPrefix(s.url, s.feeds().URL), []byte(strings.Join(p.domains, "\n")))
		s.feeds().Break(0, feedserver.Redirecting(other))
	})
	sc.Step(`^only the feed server was sent the header `+quoted+`$`, func(name string) {
		own, others := s.feeds().Requests()[0].Header, other.Requests()[0].Header
		s.require(own.Get(name) != "" && others.Get(name) == "", "the feed server was sent %v, and the other %v", own, others)
	})
	s.peerSteps(sc)
}

func (p *pollingSteps) newDomain() string {
	p.serial++
	return fmt.Sprintf("published-%d.example", p.serial)
}

// publish adds domains to the feed. In a TAXII collection, so many in a row share a date.
func (p *pollingSteps) publish(count, alike int) {
	var added time.Time
	for n := range count {
		domain := p.newDomain()
		p.domains = append(p.domains, domain)
		switch p.form {
		case "list":
			p.list(p.domains)
		case "MISP feed":
			p.publishEvent(len(p.domains) - 1)
		default:
			if n%alike == 0 {
				added = time.Date(2020, 1, 2, 3, 4, 0, 0, time.UTC).Add(time.Duration(p.serial) * 300 * time.Millisecond)
			}
			p.feeds().AddObjects(added, encode(indicator("name", domain, "pattern", "[domain-name:value = '"+domain+"']")))
			p.url = p.feeds().URL + feedserver.TAXIIPath
		}
	}
}

func (p *pollingSteps) publishEvent(n int) {
	p.url = p.feeds().URL + feedserver.MISPPath
	timestamp := fmt.Sprint(1_600_000_000 + p.serial)
	p.must(p.feeds().SetEvent(encode(object{"Event": object{
		"uuid": fmt.Sprintf("00000000-0000-4000-8000-%012d", n), "info": "A campaign", "timestamp": timestamp,
		"Attribute": []object{{"uuid": uuid.NewString(), "type": "domain", "value": p.domains[n], "to_ids": true, "timestamp": timestamp}},
	}})))
}

func (p *pollingSteps) liveDomains() []string {
	return column(p.all(p.owner, "/api/objects?type=indicator&live=true&source_id="+p.id), "object.name")
}

func (p *pollingSteps) bringsAll(by string) {
	p.expect(p.poll(by, false), "status", "success")
	p.expectSet("the live domains", p.liveDomains(), p.domains)
}

func (p *pollingSteps) eachFails(good int, by string, table *godog.Table) {
	domains, blobs := p.liveDomains(), p.footprint().blobs
	for _, row := range rows(table) {
		p.feeds().Break(good, feedFaults()[row["the feed server"]])
		job := p.poll(by, false)
		p.require(job.text("status") == "failed" && strings.Contains(job.text("error"), row["because"]),
			"when the server %s, the poll is %s", row["the feed server"], job)
		p.expect(p.read(), "last_error", job.text("error"))
		p.expectSet("the live domains", p.liveDomains(), domains)
	}
	p.require(p.footprint().blobs == blobs, "a failed poll stored a blob")
}

// pollQuirky polls a new server three times: for its history, for what it has gained, and for nothing.
func (p *pollingSteps) pollQuirky(by string, quirks []string) {
	has := func(quirk string) bool { return slices.Contains(quirks, quirk) }
	q, alike := feedserver.Quirks{NoNext: has("gives no next"), Inclusive: has("includes added_after")}, 1
	switch {
	case has("dates 25 objects alike"):
		alike = 25
	case has("leaves the date out"):
		q.DateHeader = func(time.Time) string { return "" }
	case has("sends the date as undefined"):
		q.DateHeader = func(time.Time) string { return "undefined" }
	case has("sends a JavaScript date"):
		q.DateHeader = feedserver.JavaScriptDate
	}
	p.feedServer, p.form, p.domains = p.startFeedServer(), "TAXII collection", nil
	p.feeds().SetQuirks(q)
	p.add(by, object{"name": strings.Join(quirks, ", "), "kind": "taxii", "url": p.feeds().URL + feedserver.TAXIIPath})
	for _, gained := range []int{60, 35, 0} {
		p.publish(gained, alike)
		job := p.poll(by, false)
		p.expect(job, "status", "success", "result.added", gained, "result.changed", 0, "result.withdrawn", 0)
		p.require((job.text("result.ingest_id") == "null") == (gained == 0), "%q: the poll is %s", quirks, job)
		p.expectSet(fmt.Sprint(quirks), p.liveDomains(), p.domains)
	}
	p.require(len(p.feeds().Requests()) < 50, "%q: the server had %d requests", quirks, len(p.feeds().Requests()))
}

// peerSteps make another Custody the source.
func (s *sourceSteps) peerSteps(sc scenarioContext) {
	var partner *caller
	var held []object
	var settings object
	share := func(objects []object) {
		s.call(partner, http.MethodPost, "/ingest", bundleOf(objects...).body, http.StatusOK)
	}
	sc.Step(`^another Custody that holds (\d+) indicators$`, func(count int) {
		s.serve(s.newServer())
		partner, held = s.as("admin"), indicators(count)
		key := s.call(partner, http.MethodPost, "/api/admin/keys", object{"name": "poller", "scopes": []string{"taxii"}}, http.StatusCreated)
		settings = object{
			"name": "Partner", "kind": "taxii", "url": s.server.URL() + taxiiWorkspace,
			"credential": object{"username": "poller", "password": key.text("key")},
		}
		share(held)
	})
	sc.Step(`^`+quoted+` adds the other Custody as a source$`, func(by string) { s.add(by, settings) })
	sc.Step(`^the other Custody revises (\d+) indicators and gains (\d+)$`, func(revised, gained int) {
		for _, o := range held[:revised] {
			o["modified"], o["name"] = "2030-01-01T00:00:00.000Z", "Revised"
		}
		share(append(indicators(gained), held[:revised]...))
	})
	sc.Step(`^`+quoted+` has exactly the other Custody's objects$`, func(by string) {
		here, there := column(s.all(s.as(by), "/api/objects"), "object"), column(s.all(partner, "/api/objects"), "object")
		slices.Sort(here)
		slices.Sort(there)
		s.require(slices.Equal(here, there), "the %d objects here are not the %d there", len(here), len(there))
	})
}
