package features

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

type editionSteps struct {
	*world
	source string
	// sent are the editions that were sent at once, by their ingests.
	sent map[string][]string
}

func (w *world) StepsEditions(sc scenarioContext) {
	s := &editionSteps{world: w}
	s.sendSteps(sc)
	s.outcomeSteps(sc)
	s.resendSteps(sc)
}

func (s *editionSteps) sendSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` has a source of editions(?: with '(.*)')?$`, func(by, settings string) {
		source := object{"name": unique("Partner"), "kind": "push"}
		if settings != "" {
			maps.Copy(source, s.parse([]byte(settings)).fields())
		}
		s.source = s.call(s.as(by), http.MethodPost, "/api/sources", source, http.StatusCreated).text("id")
	})
	sc.Step(`^`+quoted+` has sent the edition `+quoted+`$`, func(by, lines string) {
		s.sendList(s.as(by), split(lines), "")
		s.succeeds()
	})
	sc.Step(`^`+quoted+` sends the edition `+quoted+`(?: with `+quoted+`)?( into the investigation)?$`, func(by, lines, query, filed string) {
		if filed != "" {
			query += "&investigation_id=" + s.investigation.id
		}
		s.sendList(s.as(by), split(lines), query)
	})
	sc.Step(`^`+quoted+` (has sent|begins to send) an edition of the hosts (\d+) to (\d+)$`, func(name, how string, first, last int) {
		by := s.as(name)
		if how == "begins to send" {
			by = by.with("Prefer", "respond-async")
		}
		s.sendList(by, numbered("host-%d.example", last+1)[first:], "")
		s.succeeds()
	})
	sc.Step(`^`+quoted+` sends it as an edition$`, func(by string) { s.push(s.as(by), "edition=true", s.parcel.body) })
	sc.Step(`^`+quoted+` sends it to the source as a list$`, func(by string) { s.push(s.as(by), "format=list", s.parcel.body) })
	sc.Step(`^`+quoted+` sends a MISP event of the time (\d+) with `+quoted+`$`, func(by, timestamp, domains string) {
		var attributes []object
		for _, domain := range split(domains) {
			id := uuid.NewSHA1(uuid.NameSpaceDNS, []byte(domain))
			attributes = append(attributes, object{"uuid": id, "type": "domain", "value": domain, "to_ids": true, "timestamp": "1000"})
		}
		event := object{"uuid": uuid.NameSpaceURL, "info": "Nightjar", "date": "1970-01-01", "timestamp": timestamp, "Attribute": attributes}
		s.parcel = parcel{body: encode(object{"Event": event})}
		s.send(s.as(by), "")
	})
	sc.Step(`^`+quoted+` sends (\d+) editions at once, which differ in one value$`, s.sendAtOnce)
}

func (s *editionSteps) outcomeSteps(sc scenarioContext) {
	sc.Step(`^the changes are (\d+) added, (\d+) changed, (\d+) unchanged and (\d+) withdrawn$`, func(added, changed, same, withdrawn int) {
		s.succeeds()
		s.expect(s.receipt.at("changes"), "added", added, "changed", changed, "unchanged", same, "withdrawn", withdrawn)
	})
	sc.Step(`^the receipt decides only the entry (\d+), and counts (\d+) unchanged$`, func(index, unchanged int) {
		for _, receipt := range []value{s.receipt, s.get(s.reader(), s.receiptPath()+"?limit=1")} {
			s.expect(receipt, "received", 1, "unchanged", unchanged, "objects.0.index", index, "objects.1", nil)
		}
	})
	sc.Step(`^the edition's live values are `+quoted+`$`, func(want string) { s.expectLive(split(want)) })
	sc.Step(`^the edition's objects are marked `+quoted+`$`, func(level string) {
		s.expectList("levels", slices.Compact(column(s.all(s.reader(), "/api/objects"), "tlp")), []string{level})
	})
	sc.Step(`^its request names no blob$`, func() {
		request := s.ofIngest("ingest.requested.v1")[0]
		s.expect(request, "data.body", "", "data.plan", nil)
	})
	sc.Step(`^the source lists what the last of them does$`, func() {
		requests := s.events(s.as("admin"), "subject", s.source, "type", "ingest.requested.v1")
		s.require(len(requests) == len(s.sent), "the requests are %s", requests)
		s.expectLive(s.sent[requests[len(requests)-1].text("data.ingest_id")])
	})
	sc.Step(`^`+quoted+` finds that the history withdraws (\d+) objects, and that (\d+) are live$`, func(by string, withdrawn, live int) {
		var ids []value
		for _, event := range s.ofIngest("ingest.withdrawn.v1") {
			ids = append(ids, event.at("data.object_ids").list()...)
		}
		s.require(len(ids) == withdrawn, "%d objects are withdrawn", len(ids))
		s.expect(s.get(s.as(by), "/api/sources/"+s.source), "live_values", live)
	})
	sc.Step(`^the preview has (\d+) of (\d+) entries, the first with the pattern `+quoted+`$`, func(shown, received int, pattern string) {
		s.expect(s.receipt, "received", received, "ingest_id", nil, "objects.0.object.pattern", pattern)
		s.require(len(s.receipt.at("objects").list()) == shown, "the preview is %.900s", s.receipt)
	})
	sc.Step(`^the history of `+quoted+` has (\d+) ingests? and no refusal$`, func(by string, count int) {
		for kind, want := range map[string]int{"ingest.requested.v1": count, "ingest.refused.v1": 0} {
			found := s.events(s.as("admin"), "actor", s.as(by).id, "type", kind)
			s.require(len(found) == want, "the history has %s", found)
		}
	})
}

func (s *editionSteps) resendSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` sends the same objects under a new bundle id$`, func(by string) {
		s.parcel = bundleOf(s.parcel.objects...)
		s.send(s.as(by), "")
	})
	sc.Step(`^`+quoted+` sends a version of it with '(.*)'$`, func(by, properties string) {
		version := maps.Clone(s.parcel.first())
		maps.Copy(version, s.parse([]byte(properties)).fields())
		s.call(s.as(by), http.MethodPost, "/ingest", version, http.StatusOK)
		s.expect(s.get(s.as(by), objectPath(s.parcel.id())), "object", version)
	})
	sc.Step(`^a body of (\d+) numbers and then an indicator$`, func(count int) {
		s.parcel = parcel{body: fmt.Appendf(nil, "[%s%s]", strings.Repeat("1,", count), encode(indicator()))}
	})
	sc.Step(`^the receipt is (a|no) repeat$`, func(is string) { s.expect(s.receipt, "status", "completed", "repeat", is == "a") })
	sc.Step(`^each entry is unchanged, and its decision refers to the first$`, func() {
		s.expect(s.receipt, "unchanged", len(s.parcel.objects))
		for i, sent := range s.parcel.objects {
			s.expect(s.receipt, fmt.Sprintf("objects.%d.unchanged", i), true)
			decisions := s.events(s.as("admin"), "subject", idOf(sent), "type", "ingest.decided.v1")
			s.require(len(decisions) == 2, "the decisions are %s", decisions)
			s.expect(decisions[1], "data.same_as", decisions[0].at("sequence"), "data.object", nil)
		}
	})
	// The request to match is in the append that ends the ingest, so it is there when the receipt is.
	sc.Step(`^the ingest has woken (the rules|no rule)$`, func(what string) {
		requests := s.ofIngest("ingest.match_requested.v1")
		s.require((len(requests) > 0) == (what == "the rules"), "the requests to match are %s", requests)
	})
}

func (s *editionSteps) push(by *caller, query string, body []byte) {
	s.receipt = s.act(by, http.MethodPost, "/ingest?source_id="+s.source+"&"+query, body)
	s.job = s.receipt.text("job_id")
}

func (s *editionSteps) sendList(by *caller, lines []string, query string) {
	s.push(by, "edition=true&format=list&"+query, []byte(strings.Join(lines, "\n")))
}

func (s *editionSteps) sendAtOnce(name string, count int) {
	by, path := s.as(name), "/ingest?edition=true&format=list&source_id="+s.source
	editions, receipts := make([][]string, count), make([]struct {
		ID string `json:"ingest_id"`
	}, count)
	var group errgroup.Group
	for i := range count {
		editions[i] = []string{"a.example", "b.example", fmt.Sprintf("only-%d.example", i)}
		group.Go(func() error {
			return by.Call(s.ctx, http.MethodPost, path, []byte(strings.Join(editions[i], "\n")), http.StatusOK, &receipts[i])
		})
	}
	s.must(group.Wait())
	s.sent = map[string][]string{}
	for i, receipt := range receipts {
		s.sent[receipt.ID] = editions[i]
	}
}

// expectLive requires one live indicator of each domain, and no other.
func (s *editionSteps) expectLive(domains []string) {
	var patterns []string
	for _, domain := range domains {
		patterns = append(patterns, "[domain-name:value = '"+domain+"']")
	}
	live := column(s.all(s.reader(), "/api/objects?live=true"), "object.pattern")
	s.expectList("the live patterns", slices.Sorted(slices.Values(live)), patterns)
}

func (s *editionSteps) ofIngest(kind string) []value {
	return s.events(s.as("admin"), "subject", s.receipt.text("ingest_id"), "type", kind)
}
