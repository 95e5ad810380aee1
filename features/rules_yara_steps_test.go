package features

import (
	"net/http"

	"github.com/cucumber/godog"
)

func (s *sampleSteps) yaraSteps(sc scenarioContext) {
	const yaraRule = ` the YARA rule ` + quoted
	path := func(by, name string) string { return rulePath(where(s.all(s.as(by), rulesPath), "name", name)[0]) }
	test := func(by, rule, name string) {
		s.act(s.as(by), http.MethodPost, path(by, rule)+"/test", object{"analysis_id": s.analysis(name).id})
	}
	ends := func(by string, table *godog.Table) {
		s.must(s.last.Decode(http.StatusAccepted, nil))
		s.reads((&ruleSteps{world: s.world, author: s.as(by)}).ended(s.answer().text("job_id")), table)
	}
	sc.Step(`^`+quoted+` asks for a test of`+yaraRule+` on `+quoted+`$`, test)
	sc.Step(`^a test by `+quoted+` of`+yaraRule+` on `+quoted+` ends with:$`, func(by, rule, name string, table *godog.Table) {
		test(by, rule, name)
		ends(by, table)
	})
	sc.Step(`^a hunt by `+quoted+` with`+yaraRule+` ends with:$`, func(by, rule string, table *godog.Table) {
		s.act(s.as(by), http.MethodPost, path(by, rule)+"/hunt", object{})
		ends(by, table)
	})
	sc.Step(`^the hits that `+quoted+` sees of`+yaraRule+` read:$`, func(by, rule string, table *godog.Table) {
		s.reads(s.get(s.as(by), path(by, rule)+"/hits"), table)
	})
}
