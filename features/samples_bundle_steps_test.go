package features

import (
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
)

func (s *sampleSteps) bundleSteps(sc scenarioContext) {
	var bundle value
	objects := func() []value { return bundle.at("objects").list() }

	sc.Step(`^`+quoted+` fetches the results of `+quoted+sampleWith+`$`, func(by, name, query string) {
		bundle = s.act(s.as(by), http.MethodGet, s.analysis(name).path()+"/bundle?"+s.fill(query), nil)
	})
	sc.Step(`^the results are a bundle under one grouping named `+quoted+`$`, func(name string) { s.isGrouped(bundle, name) })
	sc.Step(`^the results hold (an?|no|\d+) (\S+)(?: with (\S+) `+quoted+`)?$`, func(count, kind, path, want string) {
		found := slices.DeleteFunc(where(objects(), "type", kind), func(o value) bool { return path != "" && !s.fits(o.at(path), want) })
		if strings.HasPrefix(count, "a") {
			s.require(len(found) > 0, "there is none among %s", where(objects(), "type", kind))
		} else {
			s.require(value{len(found)}.String() == strings.Replace(count, "no", "0", 1), "there are %d: %s", len(found), found)
		}
	})
	sc.Step(`^every result is from the sandbox, and (\w+) in `+quoted+`$`, func(linkType, title string) {
		id := s.titled(title).id
		s.require(len(objects()) > 0, "%s", s.last)
		for _, o := range objects() {
			s.expect(o, "x_platform_investigation_origin", "sandbox", "x_platform_investigation_id", id, "x_platform_investigation_link_type", linkType)
			s.require(!o.has("x_platform_correlation_confidence"), "an add-on may not set the confidence: %s", o)
		}
	})
	sc.Step(`^every result is from the sandbox, and names no investigation$`, func() {
		for _, o := range objects() {
			s.expect(o, "x_platform_investigation_origin", "sandbox")
			s.require(!o.has("x_platform_investigation_id"), "an investigation is named: %s", o)
		}
	})
	sc.Step(`^the results pass the OASIS schemas$`, func() {
		s.require(!bundle.has("spec_version") && len(objects()) > 0, "want a strict bundle, but it is %.300s", bundle)
		s.expectStandard(encode(bundle.raw))
	})
	sc.Step(`^the results of `+quoted+` (stand|soon stand) in `+quoted+` as (\w+)$`, s.stand)
	sc.Step(`^no result stands in `+quoted+`$`, func(title string) {
		in := s.titled(title)
		s.expect(s.get(in.owner, in.graph()), "nodes", "[]")
	})
	sc.Step(`^`+quoted+` brings the hash of `+quoted+` into the investigation$`, func(by, name string) {
		s.parcel = bundleOf(stixObject("file", "name", name, "hashes", object{"SHA-256": sampleHashes(s.file(name))["sha256"]}))
		s.send(s.as(by), s.investigation.id)
	})
	sc.Step(`^gap detection finds that hash unanalysed$`, func() {
		s.expectList("unanalysed", column(s.unanalysed(), "affected_nodes"), []string{value{[]string{s.parcel.id()}}.String()})
	})
	sc.Step(`^gap detection finds no hash unanalysed$`, func() { s.expectList("unanalysed", column(s.unanalysed(), "description"), nil) })
}

func (s *sampleSteps) isGrouped(bundle value, name string) {
	s.require(strings.HasPrefix(s.last.Header.Get("Content-Type"), "application/json"), "the type is %s", s.last.Header.Get("Content-Type"))
	s.expect(bundle, "type", "bundle", "spec_version", "2.1")
	id, found := strings.CutPrefix(bundle.text("id"), "bundle--")
	s.require(found && uuid.Validate(id) == nil, "the id is %s", bundle.text("id"))

	objects := bundle.at("objects").list()
	groupings := where(objects, "type", "grouping")
	s.require(len(groupings) == 1, "the groupings are %s", groupings)
	s.expect(groupings[0], "name", name, "context", "investigation-context")
	others := slices.DeleteFunc(column(objects, "id"), func(id string) bool { return id == groupings[0].text("id") })
	s.expectSet("grouped", sampleTexts(groupings[0].at("object_refs")), others)
	for _, relationship := range where(objects, "type", "relationship") {
		s.require(slices.Contains(others, relationship.text("source_ref")) && slices.Contains(others, relationship.text("target_ref")), "an end is missing: %s", relationship)
	}
}

// stand finds every result but the relationships and the grouping as a node of the graph.
func (s *sampleSteps) stand(name, when, title, linkType string) {
	if when == "soon stand" {
		s.await(name, "completed")
	}
	a, in := s.analysis(name), s.titled(title)
	results := slices.DeleteFunc(s.get(a.by, a.path()+"/bundle?investigation_id="+in.id).at("objects").list(), func(o value) bool {
		return o.text("type") == "relationship" || o.text("type") == "grouping"
	})
	s.require(len(results) >= 4, "the results are %s", results)
	var nodes []value
	filed := func() bool {
		nodes = s.get(in.owner, in.graph()).at("nodes").list()
		return !slices.ContainsFunc(results, func(o value) bool { return len(where(nodes, "id", o.text("id"))) == 0 })
	}
	if when != "stand" {
		s.eventually("the results to be filed", filed)
	}
	s.require(filed(), "the graph has %q, want %q", column(nodes, "id"), column(results, "id"))
	for _, o := range results {
		s.expect(where(nodes, "id", o.text("id"))[0], "data.platform", "sandbox", "data.link_type", linkType)
	}
}

func (s *sampleSteps) unanalysed() []value {
	owner := s.investigation.owner
	job := s.call(owner, http.MethodPost, s.investigation.path()+"/gap-detection", nil, http.StatusAccepted).text("job_id")
	messages := s.follow(owner, "/api/jobs/"+job+"/stream", "").rest()
	done := messages[len(messages)-1].data
	s.expect(done, "type", "done", "status", "success")
	return where(done.at("result.gaps").list(), "rule_id", "unanalysed-hashes")
}
