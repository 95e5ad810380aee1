package features

import (
	"net/http"
	"strings"

	"github.com/cucumber/godog"
)

func (s *ruleSteps) versioning(sc scenarioContext) {
	s.deeds["disable the rule"] = func(by *caller) { s.act(by, http.MethodPost, s.path()+"/disable", nil) }
	sc.Step(`^`+quoted+` promotes version (\d+) of the rule$`, func(by string, version int) {
		s.act(s.as(by), http.MethodPost, s.path()+"/promote", object{"version": version})
	})
	sc.Step(`^the rule's versions are:$`, func(table *godog.Table) {
		versions := s.all(s.author, s.path()+"/versions")
		s.require(len(versions) == len(rows(table)), "the versions are %s", versions)
		for i, row := range rows(table) {
			s.expect(versions[i], "version", row["version"], "user_id", s.as(row["by"]).id)
			s.require(strings.Contains(versions[i].text("body"), row["holds"]), "the version is %s", versions[i])
		}
	})
	sc.Step(`^unsaved (yaml|hy) that looks for `+quoted+` (matches|misses) `+quoted+` for `+quoted+`$`,
		func(engine, sought, verdict, domain, by string) {
			s.start(s.as(by), "/test", object{
				"engine": engine, "body": ruleLookingFor(engine, sought), "fixture": []object{ruleSighting(domain)},
			})
			s.expect(s.result(), "matched", verdict == "matches")
		})
	sc.Step(`^`+quoted+` checks the (\w+) text `+quoted+`$`, func(by, engine, body string) {
		s.act(s.as(by), http.MethodPost, rulesPath+"/check", object{"engine": engine, "body": body})
	})
}

func (r *replayWorker) retireRule() {
	made := r.post(rulesPath, ruleRequest("yaml", r.word(), ruleLookingFor("yaml", r.domain())))
	r.keep("rule", made, "id")
	r.post(rulePath(made)+"/promote", object{"version": 1})
	r.post(rulePath(made)+"/disable", nil)
}
