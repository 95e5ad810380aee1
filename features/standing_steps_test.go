package features

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cucumber/godog"
	"github.com/google/uuid"
)

type standingSteps struct {
	*world
	// feeds are the ids of push sources, by name.
	feeds map[string]string
	// ingest is the latest, and published counts the versions of MISP events.
	ingest, retraction string
	published          int
	noted              time.Time
}

func (w *world) StepsStanding(sc scenarioContext) {
	s := &standingSteps{world: w, feeds: map[string]string{}}
	s.feedSteps(sc)
	sc.Step(`^that last ingest is retracted$`, func() {
		request := object{"ingest_id": s.ingest, "reason": "A mistake"}
		s.retraction = s.call(s.reader(), http.MethodPost, "/api/retractions", request, http.StatusCreated).text("id")
	})
	sc.Step(`^that retraction is undone$`, func() { s.act(s.reader(), http.MethodDelete, "/api/retractions/"+s.retraction, nil) })
	sc.Step(`^the time is noted$`, func() { s.noted = time.Now() })
	sc.Step(`^the values stand so:$`, func(table *godog.Table) { s.stand(url.Values{}, table) })
	sc.Step(`^(\d+) days? after the noted time the values stand so:$`, func(days int, table *godog.Table) {
		s.stand(url.Values{"as_of": {s.noted.UTC().AddDate(0, 0, days).Format(time.RFC3339Nano)}}, table)
	})
	sc.Step(`^the feed `+quoted+` has the objects `+quoted+`, of which `+quoted+` are live through it$`, func(feed, all, live string) {
		path := "/api/objects?source_id=" + s.feeds[feed]
		s.expectSet("its objects", column(s.all(s.reader(), path), "object.name"), split(all))
		s.expectSet("its live objects", column(s.all(s.reader(), path+"&live=true"), "object.name"), split(live))
		s.expect(s.get(s.reader(), "/api/sources/"+s.feeds[feed]), "live_values", len(split(live)))
	})
}

func (s *standingSteps) feedSteps(sc scenarioContext) {
	sc.Step(`^the pushed feeds `+quoted+`$`, func(names string) {
		for _, name := range split(names) {
			s.feeds[name] = s.call(s.reader(), http.MethodPost, "/api/sources", object{"name": name, "kind": "push"}, http.StatusCreated).text("id")
		}
	})
	sc.Step(`^what the feed `+quoted+` brings expires after (\d+) days?$`, func(feed string, days int) {
		s.call(s.reader(), http.MethodPatch, "/api/sources/"+s.feeds[feed], object{"expire_after_days": days}, http.StatusOK)
	})
	sc.Step(`^the feed `+quoted+` (lists only|reports) `+quoted+`$`, func(feed, how, values string) {
		s.push(feed, "format=list&edition="+strconv.FormatBool(how != "reports"), []byte(strings.Join(split(values), "\n")))
	})
	sc.Step(`^the feed `+quoted+` publishes the event `+quoted+` with `+quoted+`$`, func(feed, name, values string) {
		s.push(feed, "format=misp", s.event(name, split(values)))
	})
	sc.Step(`^(?:the feed `+quoted+`|a colleague) sends the indicator of `+quoted+` too(, revoked|, in a later version)?$`,
		func(feed, text, how string) {
			id := s.get(s.reader(), lookupPath+"?value="+text).text("items.0.indicators.0.id")
			o := s.get(s.reader(), objectPath(id)).at("object").fields()
			if how != "" {
				s.published++
				o["modified"], o["revoked"] = time.Now().UTC().AddDate(0, 0, s.published), how == ", revoked"
			}
			s.push(feed, "format=stix", o)
		})
}

// push sends a body for a feed, or without a name for nobody.
func (s *standingSteps) push(feed, query string, body any) {
	if feed != "" {
		query += "&source_id=" + s.feeds[feed]
	}
	receipt := s.call(s.reader(), http.MethodPost, "/ingest?"+query, body, http.StatusOK)
	s.expect(receipt, "status", "completed", "rejected", 0)
	s.ingest = receipt.text("ingest_id")
}

// event is the next version of a MISP event.
func (s *standingSteps) event(name string, domains []string) object {
	const first = 1_700_000_000
	id := func(text string) uuid.UUID { return uuid.NewSHA1(uuid.NameSpaceOID, []byte(text)) }
	var attributes []object
	for _, domain := range domains {
		attributes = append(attributes, object{"uuid": id(name + domain), "type": "domain", "value": domain, "to_ids": true, "timestamp": first})
	}
	s.published++
	return object{"Event": object{"uuid": id(name), "info": name, "timestamp": first + s.published, "Attribute": attributes}}
}

// stand reads each value's indicators from a look-up, and requires the other reads to agree.
func (s *standingSteps) stand(moment url.Values, table *godog.Table) {
	when := moment.Encode()
	listed := column(s.all(s.reader(), "/api/objects?"+when), "object.id")
	live := column(s.all(s.reader(), "/api/objects?live=true&"+when), "object.id")
	blocked := s.blocked(when)
	for _, row := range rows(table) {
		item := s.get(s.reader(), lookupPath+"?value="+row["value"]+"&"+when).at("items.0")
		var got []string
		for _, entry := range item.at("indicators").list() {
			id, state, sources := entry.text("id"), liveOrReason(entry), ruleTexts(entry.at("sources"))
			got = append(got, state+" from "+cmp.Or(strings.Join(sources, " and "), "no source"))

			opened := s.get(s.reader(), objectPath(id)+"?"+when)
			s.expect(opened, "retracted", state == "retracted", "withdrawn", state == "withdrawn", "expired", state == "expired")
			s.expectList("the object's sources", column(opened.at("sources").list(), "name"), sources)
			s.require(slices.Contains(listed, id) == (state != "retracted"), "%s is %s, and the list has %q", id, state, listed)
			s.require(slices.Contains(live, id) == (state == "live"), "%s is %s, and the live ones are %q", id, state, live)
		}
		s.expectSet(row["value"], got, split(row["indicators"]))
		s.expect(item, "live", row["live"])
		s.require(strconv.FormatBool(slices.Contains(blocked, row["value"])) == row["live"], "%s: the blocklist has %q", row["value"], blocked)
	}
}

func (s *standingSteps) blocked(when string) []string {
	s.act(s.reader(), http.MethodGet, blocklistPath+"kind=domain&"+when, nil)
	s.succeeds()
	return strings.Fields(string(s.last.Body))
}
