package features

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/custody/custody/internal/storage/blob"
)

func (s *sampleSteps) sampleErasureSteps(sc scenarioContext) {
	request := func(name string) object {
		return object{"analysis_id": s.analysis(name).id, "reason": "Sent by mistake"}
	}
	sc.Step(`^`+quoted+` erases the sample `+quoted+`$`, func(by, name string) {
		s.act(s.as(by), http.MethodPost, erasuresPath, request(name))
	})
	sc.Step(`^`+quoted+` erases the sample `+quoted+`, and the server is killed before it answers$`, func(by, name string) {
		waiting, giveUp := context.WithCancel(s.ctx)
		defer giveUp()
		admin, body := s.as(by), request(name)
		go func() { _, _ = admin.Do(waiting, http.MethodPost, erasuresPath, body) }()
		s.eventually("the erasure", func() bool { return s.record(name).text("erased") == "true" })
		s.server.Kill()
	})
	sc.Step(`^the erasure has given up (\d+) blobs$`, func(count int) {
		s.must(s.last.Decode(http.StatusCreated, nil))
		s.expect(s.answer(), "erased", count)
	})
	sc.Step(`^the analysis of `+quoted+` is soon erased$`, func(name string) {
		s.eventually("the erasure", func() bool { return s.record(name).text("erased") == "true" })
	})
	sc.Step(`^a zip `+quoted+` of (\d+) files that say `+quoted+`$`, func(name string, count int, text string) {
		members := make([]string, count)
		for i := range members {
			members[i] = fmt.Sprintf("%d.txt", i)
			s.files[members[i]] = fmt.Appendf(nil, "%s, %d", text, i)
		}
		s.plainZip(name, strings.Join(members, ", "))
	})
	sc.Step(`^a member of `+quoted+` has been accepted$`, func(name string) {
		a := s.analysis(name)
		s.eventually("a member", func() bool { return len(s.get(a.by, "/analyses?parent_id="+a.id).at("items").list()) > 0 })
	})
	sc.Step(`^the present sequence is noted as `+quoted+`$`, func(name string) {
		history := s.events(s.as("admin"))
		s.places[name] = history[len(history)-1].text("sequence")
	})
	sc.Step(`^the data folder holds `+quoted+`$`, func(texts string) {
		for _, text := range split(texts) {
			s.require(len(s.filesHolding(text)) > 0, "no file holds %q", text)
		}
	})
	sc.Step(`^the data folder (soon )?holds nothing of `+quoted+`$`, func(soon, texts string) {
		for _, text := range split(texts) {
			if soon != "" {
				s.eventually(text+" to go", func() bool { return len(s.filesHolding(text)) == 0 })
			}
			s.require(len(s.filesHolding(text)) == 0, "%q is in %q", text, s.filesHolding(text))
		}
	})
	sc.Step(`^the static findings of `+quoted+` are deleted from the store by hand$`, func(name string) {
		done := s.events(s.as("admin"), "subject", s.analysis(name).id, "type", "analysis.static_done.v1")
		paths, err := filepath.Glob(filepath.Join(s.server.Data, "blobs", blob.Key(done[0].text("data.report"))+"*"))
		s.must(err)
		s.require(len(paths) == 1, "the findings are in %q", paths)
		s.must(os.Remove(paths[0]))
	})
	sc.Step(`^a replay that stops at `+quoted+` knows `+quoted+`, and says that its findings are erased$`, func(moment, name string) {
		auditor := s.replayOf(s.replayExport(s.as("admin")), "--as-of", s.places[moment]).start().auditor
		s.expect(s.get(auditor, s.analysis(name).path()), "status", "completed", "erased", false)
		s.call(auditor, http.MethodGet, s.analysis(name).path()+"/static", nil, http.StatusGone)
	})
}

// filesHolding searches every file of the data folder, compressed blobs and the spool included.
func (s *sampleSteps) filesHolding(text string) (paths []string) {
	s.must(filepath.WalkDir(s.server.Data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(readBlobFile(path), text) {
			paths = append(paths, path)
		}
		return nil // a file may go while it is being listed
	}))
	return paths
}
