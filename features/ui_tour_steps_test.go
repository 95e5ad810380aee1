package features

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

// tourSteps hold every page to a promise. The pages are found by their links, so a new one is held to it too.
func (s *uiSteps) tourSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` has worked on `+quoted+`, with evidence, a hypothesis, a note, a report, a sample, a rule and a run$`, s.furnish)
	sc.Step(`^the history stands at \{(\w+)\}$`, func(name string) {
		s.words[name] = s.get(s.as("admin"), "/api/admin/audit").text("items.0.sequence")
	})
	sc.Step(`^every page has the button `+quoted+` within reach$`, func(name string) {
		s.tour(func(string) { s.browser.find("control", name) })
	})
	sc.Step(`^every page says `+quoted+`, keeps its moment in every link, and offers no more than:$`, func(mark string, reading *godog.DocString) {
		allowed, moment := split(strings.ToLower(strings.ReplaceAll(reading.Content, "\n", " "))), s.momentOf(s.browser.ask("address").String())
		s.tour(func(page string) {
			s.reads(mark, "text")
			for _, offer := range uiStrings(s.browser.ask("offers")) {
				s.require(slices.Contains(allowed, offer), "%s offers %q", page, offer)
			}
			for _, link := range uiStrings(s.browser.ask("links")) {
				s.require(s.momentOf(link) == moment, "%s leaves the moment by %s", page, link)
			}
		})
	})
	sc.Step(`^no page makes an element of `+quoted+`, and these show it as text:$`, func(markup string, pages *godog.DocString) {
		var showing []string
		s.tour(func(page string) {
			s.expectList("elements made from text in "+page, uiStrings(s.browser.ask("intruders")), nil)
			if uiSays(s.browser.ask("text"), s.expand(markup)) {
				showing = append(showing, page)
			}
		})
		for page := range strings.FieldsSeq(pages.Content) {
			s.require(slices.Contains(showing, page), "%s does not show it; only %q do", page, showing)
		}
	})
}

// tour checks one page of each kind that links lead to, and ends where it began.
func (s *uiSteps) tour(check func(page string)) {
	ids := regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)
	s.browser.settle()
	start := s.browser.ask("address").String()
	seen := map[string]bool{}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		path, _, _ := strings.Cut(strings.TrimPrefix(queue[0], "/ui"), "?")
		page := ids.ReplaceAllString(path, "ID")
		if seen[page] {
			continue
		}
		seen[page] = true
		s.browser.ask("turnTo", queue[0])
		s.browser.settle()
		s.require(s.browser.ask("alerts").String() == "", "%s says: %s", queue[0], s.browser.ask("alerts"))
		check(page)
		queue = append(queue, uiStrings(s.browser.ask("links"))...)
	}
	for _, page := range []string{"/investigations/ID/notes", "/reports/ID", "/samples/ID", "/rules/ID/hits"} {
		s.require(seen[page], "no link led to %s, only to %q", page, slices.Sorted(maps.Keys(seen)))
	}
	s.browser.ask("turnTo", start)
}

func (s *uiSteps) momentOf(link string) string {
	address, err := url.Parse(link)
	s.must(err)
	return address.Query().Get("as_of")
}

// furnish gives every kind of page something to show.
func (s *uiSteps) furnish(name, title string) {
	by := s.as(name)
	worker := &replayWorker{world: s.world, by: by, made: map[string][]string{}, strict: true}
	id := worker.post(investigations, object{"title": title}).text("id")
	path := investigations + "/" + id
	s.act(by, http.MethodPost, "/ingest?investigation_id="+id, bundleOf(uiIndication("Beacon", "Loader")...).body)
	worker.post(path+"/hypotheses", object{"title": "It is a loader"})
	worker.post(path+"/notes", object{"content": "Seen twice"})
	worker.post("/api/rules", object{"name": "Survey", "engine": "prolog", "body": "match :- has_ttp('T1059').\n"})
	for pending, status := range map[string]string{
		"/api/jobs/" + worker.post(path+"/report-draft", object{"report_type": "tactical"}).text("job_id"):                      "success",
		"/analyses/" + worker.upload("note.txt", []byte("A harmless note on "+title)).text("analysis_id"):                       "completed",
		redTeamAPI + "/runs/" + worker.post(redTeamAPI+"/intel/probe-request", object{"technique_id": "T1033"}).text("task_id"): "completed",
	} {
		s.eventually(pending+" to end", func() bool { return s.get(by, pending).text("status") == status })
	}
	// The history's latest deed comes after all of that work.
	worker.post(path+"/notes", object{"content": "All is in"})
}
