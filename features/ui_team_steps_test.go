package features

import (
	"fmt"
	"net/http"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// teamSteps are for people who share an investigation.
func (s *uiSteps) teamSteps(sc scenarioContext) {
	file := func(by string, objects []object) {
		s.call(s.as(by), http.MethodPost, "/ingest?investigation_id="+s.investigation.id, bundleOf(objects...).body, http.StatusOK)
	}
	sc.Step(`^`+quoted+` has filed a bundle in which `+quoted+` indicates `+quoted+`$`, func(by, sign, malware string) {
		file(by, uiIndication(sign, malware))
	})
	sc.Step(`^`+quoted+` has filed (\d+) more malware, the last of them `+quoted+`$`, func(by string, count int, last string) {
		var objects []object
		for i := range count - 1 {
			objects = append(objects, dated("malware", "name", fmt.Sprint("Family ", i), "is_family", true))
		}
		file(by, append(objects, dated("malware", "name", last, "is_family", true)))
	})
	sc.Step(`^they open the investigation's `+quoted+`$`, func(tab string) { s.browser.visit(s.investigationTab(tab)) })
	sc.Step(`^they open the investigation's notes in (\d+) more tabs, and leave in the first$`, s.openTabs)
	sc.Step(`^the field `+quoted+` holds `+quoted+`$`, func(label, text string) {
		s.browser.until(fmt.Sprintf("%q to hold %q", label, text), func() bool {
			typed := s.browser.ask("typedIn", label)
			return typed.raw != nil && typed.String() == text
		})
	})
	sc.Step(`^\{(\w+)\} stands for the user name of `+quoted+`$`, func(word, name string) { s.words[word] = s.as(name).username })
	sc.Step(`^the answer to their next write is lost$`, func() { s.browser.ask("loseAnswer") })
	sc.Step(`^the investigation has the one note `+quoted+`$`, func(content string) {
		notes := s.all(s.investigation.owner, investigations+"/"+s.investigation.id+"/notes")
		s.expectList("notes", column(notes, "content"), []string{content})
	})
	sc.Step(`^the investigation's report is still a draft$`, func() {
		s.expect(s.get(s.investigation.owner, "/api/analysis/reports?investigation_id="+s.investigation.id), "items.0.status", "draft")
	})

	feed := bundleOf(uiIndication("Echo", "Tunneller")...)
	sc.Step(`^they drop the bundle `+quoted+` on the heading$`, func(name string) { s.dropOn("headingPoint", name, feed.body) })
	sc.Step(`^they drop `+quoted+`, which is no bundle, on the heading$`, func(name string) {
		s.dropOn("headingPoint", name, []byte("We met at ten."))
	})
}

func (s *uiSteps) investigationTab(tab string) string {
	return "/ui/investigations/" + s.investigation.id + "/" + tab
}

// openTabs opens more tabs than the browser has connections. The first tab, which holds the stream, then leaves the UI.
func (s *uiSteps) openTabs(count int) {
	first := s.browser
	for range count {
		next := *first
		next.tab, _ = chromedp.NewContext(first.tab, chromedp.WithListener(first.watch.hear))
		next.visit(s.investigationTab("notes"))
		s.browser = &next
	}
	first.do(chromedp.Navigate(s.server.URL() + "/ui/assets/icon.svg"))
	_, err := chromedp.Call(s.browser.tab, page.BringToFront, struct{}{})
	s.must(err)
}
