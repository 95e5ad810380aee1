package features

import (
	"net/http"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/cucumber/godog"
)

func (s *uiSteps) pastSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` renames the investigation to `+quoted+`$`, func(by, title string) {
		s.call(s.as(by), http.MethodPatch, s.investigation.path(), object{"title": s.expand(title)}, http.StatusOK)
	})
	sc.Step(`^`+quoted+` imports into the investigation a bundle in which `+quoted+` indicates `+quoted+`$`, func(by, sign, name string) {
		s.act(s.as(by), http.MethodPost, "/ingest?investigation_id="+s.investigation.id, bundleOf(uiIndication(sign, name)...).body)
		s.succeeds()
	})
	sc.Step(`^they open the investigation as of event (\S+)$`, func(moment string) {
		s.browser.visit("/ui/investigations/" + s.investigation.id + "?as_of=" + s.expand(moment))
	})
	sc.Step(`^they open what the first `+quoted+` changed$`, func(eventType string) {
		s.browser.visit("/ui/audit/events?type=" + eventType)
		s.press("What changed")
	})
	sc.Step(`^their screen is a phone's$`, func() { s.browser.do(chromedp.EmulateViewport(375, 740)) })
	sc.Step(`^before and after are side by side, within the screen$`, func() {
		s.browser.until("two sides that fit", func() bool { return s.browser.ask("sideBySide").String() == "true" })
	})
	sc.Step(`^(before|after) the event, `+quoted+` says `+quoted+`$`, func(side, title, text string) { s.reads(text, "side", title, side) })
	sc.Step(`^just these fields of `+quoted+` are marked as changed:$`, s.marksOnly)
}

func (s *uiSteps) marksOnly(title string, table *godog.Table) {
	var want, got []string
	for _, row := range rows(table) {
		want = append(want, strings.ToLower(s.expand(row["field"]+" | "+row["before"]+" | "+row["after"])))
	}
	s.browser.settle()
	s.reads(title, "text")
	for _, row := range s.browser.ask("marked", title).list() {
		got = append(got, strings.Join(uiStrings(row), " | "))
	}
	s.expectList("the marked fields", got, want)
	s.expectList("elements made from text", uiStrings(s.browser.ask("intruders")), nil)
}
