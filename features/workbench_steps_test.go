package features

import (
	"net/http"
	"strings"
)

func (w *world) StepsWorkbench(sc scenarioContext) {
	var hypothesis, draft value
	await := func(by, route string, body any) value {
		started := w.call(w.as(by), http.MethodPost, w.investigation.path()+route, body, http.StatusAccepted)
		heard := w.hearSuccess(w.as(by), started.text("job_id"))
		return heard[len(heard)-1].data.at("result")
	}
	report := func() string { return "/api/analysis/reports/" + draft.text("report_id") }

	sc.Step(`^`+quoted+` suspects that `+quoted+`$`, func(by, title string) {
		hypothesis = w.call(w.as(by), http.MethodPost, w.investigation.path()+"/hypotheses", object{"title": title}, http.StatusCreated)
	})
	sc.Step(`^gap detection tells `+quoted+` that this hypothesis lacks evidence$`, func(by string) {
		gaps := await(by, "/gap-detection", nil).at("gaps").list()
		w.require(len(where(where(gaps, "hypothesis_id", hypothesis.text("id")), "gap_type", "corroboration")) > 0, "the gaps are %v", gaps)
	})
	sc.Step(`^`+quoted+` has a tactical report drafted$`, func(by string) {
		draft = await(by, "/report-draft", object{"report_type": "tactical", "tlp": "amber"})
	})
	sc.Step(`^the draft speaks of `+quoted+` and of the hypothesis$`, func(name string) {
		prose := draft.text("sections.executive_summary") + draft.text("sections.key_findings")
		w.require(strings.Contains(prose, name), "the draft says:\n%s", prose)
		firstWords := strings.Join(strings.Fields(hypothesis.text("title"))[2:], " ")
		w.require(strings.Contains(draft.text("sections.judgements"), firstWords), "the draft judges:\n%s", draft.text("sections.judgements"))
		w.expect(w.get(w.investigation.owner, w.investigation.path()), "evidence_count", len(draft.at("sections.evidence.items").list()))
	})
	sc.Step(`^`+quoted+` may not publish the draft$`, func(by string) {
		w.call(w.as(by), http.MethodPost, report()+"/publish", nil, http.StatusForbidden)
	})
	sc.Step(`^`+quoted+` publishes the draft$`, func(by string) { w.call(w.as(by), http.MethodPost, report()+"/publish", nil, http.StatusOK) })
	sc.Step(`^the published report carries its hash and its place in the log$`, func() {
		published := w.get(w.investigation.owner, report())
		w.expect(published, "status", "published")
		w.require(len(published.text("sha256")) == 64 && published.number("sequence") > 0, "the report is %.300s", published)
	})
}
