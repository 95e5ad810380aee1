package features

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cucumber/godog"
	"golang.org/x/mod/sumdb/note"
)

func (s *uiSteps) auditPageSteps(sc scenarioContext) {
	sc.Step(`^a server whose witness `+quoted+` has seen another history, and whose witness `+quoted+` is down$`, func(refusing, down string) {
		flags := s.witnessAnswering(refusing, http.StatusUnprocessableEntity) + " " + s.witnessAnswering(down, http.StatusServiceUnavailable)
		s.serve(configure(s.newServer(), flags))
	})
	sc.Step(`^the extract's command runs as it is shown, and prints in this order:$`, func(lines *godog.DocString) {
		s.expectPrinted(s.verifyAsShown(), strings.Split(lines.Content, "\n"))
	})
	sc.Step(`^they take its extract, whose command runs as it is shown$`, func() {
		s.press("Extract")
		s.press("Save the extract")
		s.verifyAsShown()
		s.press("Done")
	})
}

// witnessAnswering starts a witness that gives every checkpoint one status, and returns its flag.
func (s *uiSteps) witnessAnswering(name string, status int) string {
	_, key, err := note.GenerateKey(rand.Reader, name)
	s.must(err)
	witness := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
	s.later(func() error { witness.Close(); return nil })
	return "--witness=" + witness.URL + "=" + key
}

// verifyAsShown runs the page's command in the folder of the downloads, once the file that it names is there.
func (s *uiSteps) verifyAsShown() string {
	words := strings.Fields(s.browser.find("command", "custody audit verify").String())
	s.downloaded(words[3])
	binary, err := filepath.Abs(s.server.Binary)
	s.must(err)
	cmd := exec.CommandContext(s.ctx, binary, words[1:]...)
	cmd.Dir = s.browser.downloads
	output, err := cmd.CombinedOutput()
	s.require(err == nil, "%q: %v\n%s", words, err, output)
	return string(output)
}

func (w *world) expectPrinted(output string, parts []string) {
	rest := output
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		w.require(found, "%q is missing, or out of order, in:\n%s", part, output)
	}
}
