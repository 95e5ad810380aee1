package features

import (
	"net/http"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

func (s *redTeamSteps) exports(sc scenarioContext) {
	notes := func() []value { return where(s.read("/stix/gaps").list(), "x_redteam_gap.run_id", s.run) }
	sc.Step(`^the emulation's course of action reads:$`, func(table *godog.Table) {
		summary := s.read("/stix/results/{run}")
		s.reads(summary, table)
		listed := s.only(s.read("/stix/results").list(), "id", summary.text("id"))
		s.require(listed.String() == summary.String(), "it is listed as %s", listed)
	})
	sc.Step(`^the emulation's (strict )?sighting of `+quoted+` reads:$`, func(strict, id string, table *godog.Table) {
		sightings := s.read("/stix/sightings" + map[string]string{"strict ": "?strict=true"}[strict]).list()
		s.reads(s.only(where(sightings, "x_redteam_metadata.run_id", s.run), "x_redteam_metadata.technique_id", id), table)
	})
	sc.Step(`^the emulation's gap note reads:$`, func(table *godog.Table) {
		s.reads(s.only(notes(), "x_redteam_gap.gap_id", s.read("/runs/{run}/report").text("gap_summary.gap_id")), table)
	})
	sc.Step(`^the emulation has no gap note$`, func() { s.require(notes() == nil, "it has %s", notes()) })
	sc.Step(`^the emulation's bundle is one exercise, which the workspace holds$`, s.bundleIsIngested)
	sc.Step(`^the note in the emulation's bundle reads:$`, func(table *godog.Table) {
		s.reads(s.only(s.read("/runs/{run}/bundle").at("objects").list(), "type", "note"), table)
	})
	sc.Step(`^the workspace's copy of that note follows$`, func() {
		note := s.only(s.read("/runs/{run}/bundle").at("objects").list(), "type", "note")
		s.eventually("the note to be filed again", func() bool {
			return s.get(s.as("admin"), "/api/objects/"+note.text("id")).text("object.abstract") == note.text("abstract")
		})
	})
	sc.Step(`^every strict red team export passes the OASIS schemas$`, s.passSchemas)

	sc.Step(`^the techniques stand as `+quoted+`$`, func(want string) {
		var got []string
		for _, standing := range s.read("/gaps").list() {
			got = append(got, standing.text("technique_id")+" "+standing.text("state"))
		}
		s.expectSet("standings", got, split(want))
	})
	sc.Step(`^the standing of `+quoted+` reads:$`, func(id string, table *godog.Table) {
		s.reads(s.only(s.read("/gaps").list(), "technique_id", id), table)
	})
	sc.Step(`^the Navigator layer shows `+quoted+`$`, s.layerShows)
	sc.Step(`^the investigation's graph comes to show (\d+) sightings from the red team$`, func(count int) {
		var sightings []value
		s.eventually("the sightings to be filed", func() bool {
			sightings = where(s.get(s.investigation.owner, s.investigation.graph()).at("nodes").list(), "type", "sighting")
			return len(sightings) >= count
		})
		s.expectList("platforms", column(sightings, "data.platform"), slices.Repeat([]string{"redteam"}, count))
		s.expectList("links", column(sightings, "data.link_type"), slices.Repeat([]string{"confirmed"}, count))
	})
	sc.Step(`^gap detection warns that emulation left `+quoted+` undetected$`, s.warnsOf)
}

// layerShows reads each technique's colour through the legend, as a person would.
func (s *redTeamSteps) layerShows(want string) {
	layer := s.read("/navigator")
	s.expect(layer, "versions.layer", "4.5", "domain", "enterprise-attack")
	var got []string
	for _, drawn := range layer.at("techniques").list() {
		meaning := s.only(layer.at("legendItems").list(), "color", drawn.text("color")).text("label")
		got = append(got, drawn.text("techniqueID")+" "+strings.ToLower(meaning))
	}
	s.expectSet("layer", got, split(want))
}

func (s *redTeamSteps) bundleIsIngested() {
	objects := s.read("/runs/{run}/bundle").at("objects").list()
	grouping := s.only(objects, "type", "grouping")
	s.expect(grouping, "labels", []string{"exercise"}, "context", "investigation-context")
	s.expectSet("members", ruleTexts(grouping.at("object_refs")), column(objects[1:], "id"))
	for _, exported := range objects {
		s.expect(exported, "x_platform_investigation_origin", "redteam")
		s.expect(s.get(s.as("admin"), objectPath(exported.text("id"))), "object.x_platform_investigation_origin", "redteam")
	}
}

func (s *redTeamSteps) passSchemas() {
	documents := []value{s.read("/runs/{run}/bundle"), s.read("/stix/results/{run}?strict=true")}
	for _, list := range []string{"results", "sightings", "gaps"} {
		objects := s.read("/stix/" + list + "?strict=true").list()
		s.require(objects != nil, "there are no %s to check", list)
		documents = append(documents, objects...)
	}
	for _, document := range documents {
		s.expectStandard(encode(document.raw))
	}
}

func (s *redTeamSteps) warnsOf(names string) {
	owner := s.investigation.owner
	job := s.call(owner, http.MethodPost, s.investigation.path()+"/gap-detection", nil, http.StatusAccepted).text("job_id")
	s.hearSuccess(owner, job)
	gap := s.only(s.get(owner, "/api/jobs/"+job).at("result.gaps").list(), "rule_id", "undetected-techniques")
	s.expect(gap, "gap_type", "coverage", "severity", "high")
	var got []string
	for _, id := range ruleTexts(gap.at("affected_nodes")) {
		got = append(got, s.get(owner, objectPath(id)).text("object.external_references.0.external_id"))
	}
	s.expectSet("undetected", got, split(names))
}
