package features

import (
	"net/http"
	"slices"

	"github.com/cucumber/godog"
)

func (s *redTeamSteps) intel(sc scenarioContext) {
	sources := map[string]object{}
	sc.Step(`^`+quoted+` learns that the (campaign|intrusion-set|tool) `+quoted+` uses `+quoted+`$`, func(by, kind, name, ids string) {
		if sources[name] == nil {
			sources[name] = dated(kind, "name", name)
		}
		s.source = idOf(sources[name])
		objects := []object{sources[name]}
		for _, id := range split(ids) {
			pattern := ruleTechnique(id)
			objects = append(objects, pattern, dated("relationship", "relationship_type", "uses", "source_ref", s.source, "target_ref", idOf(pattern)))
		}
		s.parcel = bundleOf(objects...)
		s.send(s.as(by), "")
	})
	sc.Step(`^`+quoted+` pulls intelligence, which makes (\d+|some) feeds?$`, s.pull)
	sc.Step(`^the feed of the scenario reads:$`, func(table *godog.Table) {
		s.reads(s.only(s.read("/intel/feeds").list(), "feed_id", s.read("/scenarios/{scenario}").text("feed_id")), table)
	})
	sc.Step(`^the feed `+quoted+` reads:$`, func(name string, table *godog.Table) {
		s.reads(s.only(s.read("/intel/feeds").list(), "name", name), table)
	})
	sc.Step(`^over (\d+) scenarios come from intelligence, each of techniques in the catalogue's order$`, func(least int) {
		catalogue, count := column(s.read("/intel/techniques").list(), "technique_id"), 0
		builtIn := s.only(s.read("/intel/feeds").list(), "source_type", "built-in").text("feed_id")
		for _, scenario := range s.read("/scenarios").list() {
			if ids := ruleTexts(scenario.at("technique_ids")); scenario.text("feed_id") != builtIn {
				count++
				s.require(ids != nil, "no techniques in %s", scenario)
				s.expectList(scenario.text("name"), ids, slices.DeleteFunc(slices.Clone(catalogue), func(id string) bool { return !slices.Contains(ids, id) }))
			}
		}
		s.require(count > least, "there are %d", count)
	})
}

func (s *redTeamSteps) pull(by, count string) {
	before := column(s.read("/intel/feeds").list(), "feed_id")
	pulled := s.call(s.as(by), http.MethodPost, redTeamAPI+"/intel/ingest", nil, http.StatusOK)
	made := ruleTexts(pulled.at("feed_ids"))
	s.expectSet("feeds", column(s.read("/intel/feeds").list(), "feed_id"), slices.Concat(before, made))
	s.expect(pulled, "feeds_ingested", len(made), "feed_ids", append([]string{}, made...))
	s.require(pulled.text("feeds_ingested") == count || (count == "some" && made != nil), "it made %s", pulled)
}
