package features

import (
	"net/http"
	"strings"
)

func (w *world) StepsGaps(sc scenarioContext) {
	var (
		asker     *caller
		suspicion string
	)
	heard := func(kind string) (messages []value) {
		for _, m := range w.follow(asker, w.jobPath()+"/stream", "").rest() {
			messages = append(messages, m.data)
		}
		return where(messages, "type", kind)
	}
	gaps := func() []value {
		done := heard("done")[0]
		w.expect(done, "status", "success")
		w.require(done.at("result.gaps").raw != nil, "the result has no list of gaps: %s", done)
		return done.at("result.gaps").list()
	}
	gap := func(rule string) value {
		found := where(gaps(), "rule_id", rule)
		w.require(len(found) == 1, "%d gaps are of the rule %s", len(found), rule)
		w.expectFields(found[0], "gap_type", "severity", "description", "suggested_action", "hypothesis_id", "affected_nodes")
		return found[0]
	}

	sc.Step(`^`+quoted+` suspects, citing nothing, `+quoted+`$`, func(by, title string) {
		suspicion = w.act(w.as(by), http.MethodPost, w.investigation.path()+"/hypotheses", object{"title": title}).text("id")
	})
	sc.Step(`^the gaps are `+quoted+`$`, func(rules string) { w.expectList("gaps", column(gaps(), "rule_id"), split(rules)) })
	sc.Step(`^the gap `+quoted+` belongs to that suspicion, and says `+quoted+`$`, func(rule, words string) {
		found := gap(rule)
		w.expect(found, "hypothesis_id", suspicion, "affected_nodes", "[]")
		w.require(strings.Contains(found.text("description"), words), "the gap is %s", found)
	})
	sc.Step(`^the gap `+quoted+` belongs to no hypothesis, and points at the indicator$`, func(rule string) {
		w.expect(gap(rule), "hypothesis_id", nil, "affected_nodes", []string{w.parcel.id()})
	})
	sc.Step(`^the detection reports the stages `+quoted+`$`, func(stages string) {
		results := heard("result")
		w.expectList("stages", column(results, "result.stage"), split(stages))
		var announced []value
		for _, result := range results {
			announced = append(announced, result.at("result.gaps").list()...)
		}
		w.expectSet("gaps", column(announced, "description"), column(gaps(), "description"))
	})

	w.deeds["detect gaps"] = func(by *caller) {
		asker, w.job = by, w.act(by, http.MethodPost, w.investigation.path()+"/gap-detection", nil).text("job_id")
	}
}
