package features

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"strings"
)

func (s *sourceSteps) accessSteps(sc scenarioContext) {
	const query = "?key=swordfish"
	sc.Step(`^`+quoted+` adds the feed as a source, with a key in its URL$`, func(by string) {
		s.add(by, object{"name": "Keyed", "kind": "list", "url": s.url + query})
	})
	sc.Step(`^`+quoted+` reads the source without that key, and is refused all else with 403$`, func(name string) {
		by := s.as(name)
		s.expect(s.read(), "url", s.url+query)
		s.expect(s.get(by, s.path()), "url", s.url)
		s.expect(s.get(by, sourcesPath), "items.0.url", s.url)
		s.get(by, s.path()+"/ingests")
		s.call(by, http.MethodPost, sourcesPath, s.feed(""), http.StatusForbidden)
		s.call(by, http.MethodPost, sourcesPath+"/preview", s.feed(""), http.StatusForbidden)
		s.cannotManage(by, http.StatusForbidden)
	})
	sc.Step(`^to `+quoted+` the source does not exist$`, func(name string) {
		by := s.as(name)
		s.expect(s.get(by, sourcesPath), "total", 0)
		s.expect(s.get(by, "/api/overview"), "sources", "[]")
		s.call(by, http.MethodGet, s.path(), nil, http.StatusNotFound)
		s.call(by, http.MethodGet, s.path()+"/ingests", nil, http.StatusNotFound)
		s.cannotManage(by, http.StatusNotFound)
	})
	sc.Step(`^`+quoted+` is not in the source, the history, an audit pack or the server's log$`, func(secret string) {
		for place, text := range map[string]string{
			"the source": s.read().String(), "the history": fmt.Sprint(s.events(s.as("admin"))),
			"the pack": s.unpacked(s.replayExport(s.as("admin"))), "the log": s.server.Log.String(),
		} {
			s.require(text != "" && !strings.Contains(text, secret), "%s is empty, or holds the secret", place)
		}
	})
}

func (s *sourceSteps) cannotManage(by *caller, status int) {
	s.call(by, http.MethodPatch, s.path(), object{"enabled": false}, status)
	s.call(by, http.MethodPost, s.path()+"/poll", nil, status)
	s.call(by, http.MethodDelete, s.path(), nil, status)
}

// unpacked is all the members of a zip, one after another.
func (s *sourceSteps) unpacked(path string) string {
	archive, err := zip.OpenReader(path)
	s.must(err)
	defer archive.Close()
	var text strings.Builder
	for _, member := range archive.File {
		content, err := member.Open()
		s.must(err)
		_, err = io.Copy(&text, content)
		s.must(err)
	}
	return text.String()
}
