package features

import (
	"net/http"
	"strings"

	"github.com/cucumber/godog"
)

// sourceSteps prepare sources for the browser, and check outside it what was done there.
func (s *uiSteps) sourceSteps(sc scenarioContext) {
	sc.Step(`^\{(\w+)\} stands for a feed that lists `+quoted+`$`, func(word, values string) {
		s.words[word] = s.feeds().SetFile("/"+word, []byte(strings.Join(split(values), "\n")+"\n"))
	})
	sc.Step(`^\{(\w+)\} stands for a feed that reads:$`, func(word string, content *godog.DocString) {
		s.words[word] = s.feeds().SetFile("/"+word, []byte(content.Content+"\n"))
	})
	sc.Step(`^`+quoted+` has polled \{(\w+)\} as the list `+quoted+`$`, func(name, word, title string) {
		by, settings := s.as(name), object{"name": s.expand(title), "kind": "list", "url": s.words[word]}
		id := s.call(by, http.MethodPost, "/api/sources", settings, http.StatusCreated).text("id")
		job := s.call(by, http.MethodPost, "/api/sources/"+id+"/poll", object{}, http.StatusAccepted).text("job_id")
		s.eventually("the poll to succeed", func() bool { return s.get(by, "/api/jobs/"+job).text("status") == "success" })
	})
	sc.Step(`^`+quoted+` cites what is known of `+quoted+` for the hypothesis `+quoted+`$`, func(name, held, title string) {
		by, path := s.as(name), investigations+"/"+s.investigation.id
		id := s.get(by, "/api/objects?value="+held).text("items.0.object.id")
		s.call(by, http.MethodPost, path+"/evidence", object{"object_id": id}, http.StatusCreated)
		s.call(by, http.MethodPost, path+"/hypotheses", object{"title": title, "supporting_evidence": []string{id}}, http.StatusCreated)
	})
	sc.Step(`^they drop `+quoted+`, which reads:$`, func(name string, content *godog.DocString) {
		s.drop(name, []byte(content.Content+"\n"))
	})
	sc.Step(`^the workspace of `+quoted+` still has no object$`, func(name string) {
		found := s.get(s.as(name), "/api/objects")
		s.require(found.number("total") == 0, "the workspace has %s", found)
	})
	sc.Step(`^the URL that they are shown gives `+quoted+` just `+quoted+`$`, func(device, want string) {
		shown := s.browser.find("command", "/api/blocklist").String()
		path, isOurs := strings.CutPrefix(shown, s.server.URL())
		s.require(isOurs, "the URL is %s", shown)
		answer, err := s.as(device).Do(s.ctx, http.MethodGet, path, nil)
		s.must(err)
		s.expectList("the blocklist", strings.Fields(string(answer.Body)), split(want))
	})
}
