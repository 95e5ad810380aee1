package features

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/cucumber/godog"
)

func (s *valueSteps) searchSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` lists these objects( first)?:$`, func(by, first string, table *godog.Table) {
		for _, row := range rows(table) {
			query, err := url.ParseQuery(row["query"])
			s.must(err)
			names := column(s.all(s.as(by), "/api/objects?"+query.Encode()), "object.name")
			if first != "" {
				names = names[:min(1, len(names))]
			}
			s.expectSet(row["query"], names, split(row["objects"]))
		}
	})
	sc.Step(`^these searches of everything find:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			found := s.get(s.as(row["by"]), "/api/search?q="+url.QueryEscape(withHashes(row["for"]))).at("items").list()
			s.expectList(row["by"]+" for "+row["for"], column(where(found, "kind", row["kind"]), "title"), split(row["title"]))
			for _, item := range found {
				s.expectFields(item, "id", "snippet")
			}
		}
	})
	sc.Step(`^`+quoted+` finds that the (?:(\S+) )?neighbours of `+quoted+` are `+quoted+`$`, func(by, kind, name, want string) {
		path := s.pathOf(by, name) + "/neighbours"
		if kind != "" {
			path += "?type=" + kind
		}
		var got []string
		for _, item := range s.all(s.as(by), path) {
			s.expectFields(item, "tlp")
			got = append(got, item.text("object.name")+" "+item.text("relation")+" "+item.text("direction"))
		}
		s.expectSet("neighbours", got, split(want))
	})
	sc.Step(`^`+quoted+` has the active rule `+quoted+` for `+quoted+`$`, func(by, name, technique string) {
		created := s.call(s.as(by), http.MethodPost, rulesPath, ruleCovering(name, technique), http.StatusCreated)
		s.call(s.as(by), http.MethodPost, rulesPath+"/"+created.text("id")+"/promote", nil, http.StatusOK)
	})
	sc.Step(`^`+quoted+` asks for the coverage of `+quoted+`$`, func(by, name string) {
		s.act(s.as(by), http.MethodGet, s.pathOf(by, name)+"/coverage", nil)
	})
	sc.Step(`^`+quoted+` finds that `+quoted+` has (\d+) or more techniques, covered so:$`, s.covered)
}

func ruleCovering(name, technique string) object {
	request := ruleRequest("yaml", name, ruleLookingFor("yaml", "beacon.example"))
	request["tags"] = []string{"attack." + strings.ToLower(technique)}
	return request
}

// firstFor is the object that a search for these words puts first.
func (s *valueSteps) firstFor(by, words string) value {
	return s.get(s.as(by), "/api/objects?q="+url.QueryEscape(words)).at("items.0")
}

func (s *valueSteps) pathOf(by, words string) string {
	return objectPath(s.firstFor(by, words).text("object.id"))
}

func (s *valueSteps) covered(by, actor string, least int, table *godog.Table) {
	path := s.pathOf(by, actor) + "/coverage"
	items := s.get(s.as(by), path).at("items").list()
	s.require(len(items) >= least, "%s has %d techniques", actor, len(items))
	for _, row := range rows(table) {
		found := where(items, "technique_id", row["technique"])
		s.require(len(found) == 1, "%s is listed %d times", row["technique"], len(found))
		s.expect(found[0], "name", row["name"], "last_emulation.status", cmp.Or(row["emulation"], "null"))
		s.expectFields(found[0], "last_alert_at", "last_emulation")
		s.expectSet("rules", column(found[0].at("active_rules").list(), "name"), split(row["rules"]))
	}
	layer := s.get(s.as(by), path+"?format=navigator").at("techniques").list()
	s.expectSet("the layer's techniques", column(layer, "techniqueID"), column(items, "technique_id"))
}
