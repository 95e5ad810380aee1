package features

import (
	"net/http"
	"slices"
	"time"

	"github.com/cucumber/godog"
)

type ruleLiveSteps struct {
	*ruleSteps
	// witness matches every ingest, so its hit shows that an ingest has been judged: only then does no hit mean anything.
	witness value
	ingests map[string]ruleIngest
	noted   string
}

type ruleIngest struct {
	parcel
	id   string
	sent time.Time
}

func (s *ruleLiveSteps) register(sc scenarioContext) {
	sc.Step(`^`+quoted+` has an active rule that witnesses every ingest$`, func(by string) {
		s.write(s.as(by), ruleRequest("yaml", "Witness", "conditions:\n  all_of:\n    - stix_type(*)\n"))
		s.witness = s.call(s.author, http.MethodPost, s.path()+"/promote", nil, http.StatusOK)
	})
	sc.Step(`^`+quoted+` ingests `+quoted+`, with indicators of `+quoted+`$`, func(by, name, domains string) {
		var objects []object
		for _, domain := range split(domains) {
			objects = append(objects, ruleSighting(domain))
		}
		s.parcel = bundleOf(objects...)
		s.ingest(by, name)
	})
	sc.Step(`^`+quoted+` ingests the fixture as `+quoted+`$`, s.ingest)
	sc.Step(`^`+quoted+` repeats the bytes of `+quoted+`$`, func(by, name string) {
		s.parcel = s.ingests[name].parcel
		s.send(s.as(by), "")
		s.expect(s.receipt, "repeat", true, "ingest_id", s.ingests[name].id)
	})
	sc.Step(`^the rule `+quoted+` has no hit$`, func(name string) { s.expectList("hits", column(s.hits(name), "ingest_id"), nil) })
	sc.Step(`^the rule `+quoted+` has these hits:$`, func(name string, table *godog.Table) {
		hits := s.hits(name)
		for _, hit := range hits {
			s.expectFields(hit, "matched_at")
		}
		s.areHits(hits, rows(table))
		recorded := slices.DeleteFunc(s.ruleEvents(s.named[name]), func(event string) bool { return event != "rule.hit.v1" })
		s.require(len(recorded) == len(hits), "the history has %d hits, and the rule %d", len(recorded), len(hits))
	})
	sc.Step(`^the rule `+quoted+` soon has (\d+) hits?$`, func(name string, count int) {
		s.eventually("a hit", func() bool { return len(s.hits(name)) >= count })
		s.require(len(s.hits(name)) == count, "the hits are %s", s.hits(name))
	})
	sc.Step(`^the rule `+quoted+` has (failed once|not failed yet)$`, func(name, when string) {
		failures := func() int {
			return len(s.events(s.as("admin"), "subject", s.named[name].text("id"), "type", "rule.failed.v1"))
		}
		want := map[string]int{"failed once": 1}[when]
		s.eventually("the rule to fail", func() bool { return failures() >= want })
		s.require(failures() == want, "the rule has failed %d times", failures())
	})
	sc.Step(`^every answer about the rules is noted$`, func() { s.noted = s.everyAnswer() })
	sc.Step(`^every answer about the rules is as it was$`, func() {
		now := s.everyAnswer()
		s.require(now == s.noted, "the answers were\n%s\nand now are\n%s", s.noted, now)
	})

	sc.Step(`^`+quoted+` hunts with the rule$`, func(by string) { s.start(s.as(by), "/hunt", nil) })
	sc.Step(`^`+quoted+` hunts with the rule since `+quoted+`$`, func(by, since string) {
		if ingest, found := s.ingests[since]; found {
			since = ingest.sent.In(time.FixedZone("", 2*60*60)).Format(time.RFC3339Nano)
		}
		s.start(s.as(by), "/hunt", object{"since": since})
	})
	sc.Step(`^the hunt scans (\d+) ingests? and finds nothing$`, func(scanned int) {
		s.expect(s.result(), "ingests_scanned", scanned, "hit_count", 0, "first_hit_at", nil, "hits", "[]")
	})
	sc.Step(`^the hunt scans (\d+) ingests? and finds:$`, s.hunted)
}

func (s *ruleLiveSteps) ingest(by, name string) {
	sent := time.Now()
	s.send(s.as(by), "")
	s.expect(s.receipt, "status", "completed", "rejected", 0)
	if s.as(by).tenant == s.author.tenant {
		s.ingests[name] = ruleIngest{s.parcel, s.receipt.text("ingest_id"), sent}
	}
}

func (s *ruleLiveSteps) hits(name string) []value {
	s.eventually("every ingest to be judged", func() bool {
		judged := column(s.all(s.author, rulePath(s.witness)+"/hits"), "ingest_id")
		for _, ingest := range s.ingests {
			if !slices.Contains(judged, ingest.id) {
				return false
			}
		}
		return true
	})
	return s.all(s.author, rulePath(s.named[name])+"/hits")
}

// areHits reads "objects" as positions in the ingest, from 1.
func (s *ruleLiveSteps) areHits(hits []value, want []map[string]string) {
	s.require(len(hits) == len(want), "want %v, but the hits are %s", want, hits)
	for i, row := range want {
		ingest := s.ingests[row["ingest"]]
		var ids []string
		for _, position := range split(row["objects"]) {
			ids = append(ids, idOf(ingest.objects[position[0]-'1']))
		}
		s.expect(hits[i], "ingest_id", ingest.id, "rule_version", row["version"])
		s.expectSet("objects", ruleTexts(hits[i].at("object_ids")), ids)
	}
}

func (s *ruleLiveSteps) everyAnswer() string {
	list := s.get(s.author, rulesPath)
	answers := list.String()
	for _, rule := range list.at("items").list() {
		for _, part := range []string{"", "/audit", "/hits"} {
			answers += "\n" + s.get(s.author, rulePath(rule)+part).String()
		}
	}
	return answers
}

func (s *ruleLiveSteps) hunted(scanned int, table *godog.Table) {
	result, want := s.result(), rows(table)
	s.expect(result, "ingests_scanned", scanned, "hit_count", len(want))
	s.areHits(result.at("hits").list(), want)

	first, err := time.Parse(time.RFC3339, result.text("first_hit_at"))
	s.must(err)
	sent := s.ingests[want[0]["ingest"]].sent
	s.require(!first.Before(sent.Truncate(time.Millisecond)), "the first hit is at %s, before its ingest was sent", first)
	for name, later := range s.ingests {
		s.require(!later.sent.After(sent) || first.Before(later.sent), "the first hit is at %s, after %q was sent", first, name)
	}
}
