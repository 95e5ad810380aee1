package features

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing/fstest"

	"github.com/cucumber/godog"
)

// alertSteps raise alerts behind the browser's back, and give it what it sends.
func (s *uiSteps) alertSteps(sc scenarioContext) {
	sc.Step(`^a log of `+quoted+` shows `+quoted+`$`, func(name, host string) {
		s.call(s.as(name), http.MethodPost, "/logs", fmt.Appendf(nil, `{"query": %q}`, s.expand(host)), http.StatusOK)
	})
	sc.Step(`^`+quoted+` closes the alert of `+quoted+` meanwhile, as (.+)$`, func(name, held, resolution string) {
		id := s.get(s.as(name), "/api/alerts?value="+held).text("items.0.id")
		edit := object{"status": "closed", "resolution": strings.ReplaceAll(resolution, " ", "_")}
		s.call(s.as(name), http.MethodPatch, "/api/alerts/"+id, edit, http.StatusOK)
	})
	sc.Step(`^they open the page of the value `+quoted+`$`, func(held string) { s.browser.visit("/ui/values?value=" + url.QueryEscape(held)) })
	sc.Step(`^they sweep for:$`, func(text *godog.DocString) {
		s.fill("Values or text", text.Content)
		s.press("Sweep")
	})
	sc.Step(`^they drop `+quoted+`, with a rule for `+quoted+` and a file that is broken$`, func(name, word string) {
		const rule = "title: %[1]s is run\nlogsource: {product: windows}\ndetection: {s: {CommandLine|contains: %[1]s}, condition: s}\n"
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		s.must(archive.AddFS(fstest.MapFS{
			"good.yml":   {Data: fmt.Appendf(nil, rule, word)},
			"broken.yml": {Data: []byte("title: Broken\ndetection: {selection: {Image: a}, condition: missing}\n")},
		}))
		s.must(archive.Close())
		s.drop(name, packed.Bytes())
	})
}
