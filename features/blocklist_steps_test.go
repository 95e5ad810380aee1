package features

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cucumber/godog"
)

const blocklistPath = "/api/blocklist?"

type blocklistSteps struct {
	*world
	source, tag string
}

func (w *world) StepsBlocklist(sc scenarioContext) {
	s := &blocklistSteps{world: w}
	sc.Step(`^`+quoted+` gets these blocklists:$`, func(by string, table *godog.Table) { s.gets(w.as(by), table) })
	sc.Step(`^`+quoted+` gets these blocklists, as a header, a bearer and a password:$`, func(by string, table *godog.Table) {
		key, nobody := w.as(by), w.as("nobody")
		s.gets(key, table)
		s.gets(nobody.with("Authorization", "Bearer "+key.secret), table)
		s.gets(nobody.with("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("any:"+key.secret))), table)
	})
	sc.Step(`^`+quoted+` is (asked for a credential at|not admitted to) `+quoted+`$`, func(by, how, path string) {
		s.fetch(w.as(by), path, http.StatusUnauthorized)
		challenged := strings.HasPrefix(w.last.Header.Get("WWW-Authenticate"), "Basic")
		w.require(challenged == strings.HasPrefix(how, "asked"), "the challenge is %q", w.last.Header.Get("WWW-Authenticate"))
	})
	sc.Step(`^`+quoted+` is refused the blocklist `+quoted+` with (\d+), which says `+quoted+`$`, func(by, asked string, status int, cause string) {
		s.fetch(w.as(by), blocklistPath+asked, status)
		w.require(strings.Contains(w.answer().text("detail"), cause), "the refusal is %s", w.last)
	})
	sc.Step(`^`+quoted+` (?:has fetched the blocklist of domains|is sent the blocklist of domains anew)$`, func(by string) {
		s.fetch(w.as(by).with("If-None-Match", s.tag), blocklistPath+"kind=domain", http.StatusOK)
		s.tag = w.last.Header.Get("ETag")
	})
	sc.Step(`^`+quoted+` is told that the blocklist of domains has not changed$`, func(by string) {
		s.fetch(w.as(by).with("If-None-Match", `"other", W/`+s.tag), blocklistPath+"kind=domain", http.StatusNotModified)
	})
	sc.Step(`^a source of `+quoted+` lists `+quoted+`, and then `+quoted+`$`, func(by, first, second string) {
		s.source = w.call(w.as(by), http.MethodPost, "/api/sources", object{"name": "Partner", "kind": "push"}, http.StatusCreated).text("id")
		for _, edition := range []string{first, second} {
			body := []byte(strings.Join(split(edition), "\n"))
			w.call(w.as(by), http.MethodPost, "/ingest?format=list&edition=true&source_id="+s.source, body, http.StatusOK)
		}
	})
	sc.Step(`^`+quoted+` receives an indicator of a domain of 250 bytes$`, func(by string) {
		domain := strings.Repeat(strings.Repeat("a", 60)+".", 3) + strings.Repeat("b", 59) + ".example"
		w.call(w.as(by), http.MethodPost, "/ingest", ruleSighting(domain), http.StatusOK)
	})
	sc.Step(`^named-checkzone accepts the zone of `+quoted+` that `+quoted+` gets, with (\d+) rules$`, s.checkZone)
}

func (s *blocklistSteps) fetch(by *caller, path string, status int) {
	s.act(by, http.MethodGet, path, nil)
	s.ignored = false
	s.must(s.last.Decode(status, nil))
}

// gets compares each list's lines with a row's entries, where an arrow stands for a tab.
func (s *blocklistSteps) gets(by *caller, table *godog.Table) {
	for _, row := range rows(table) {
		s.fetch(by, blocklistPath+strings.ReplaceAll(row["asked"], "{source}", s.source), http.StatusOK)
		got := strings.NewReplacer("\t", "→", "\r\n", ", ", "\n", ", ").Replace(string(s.last.Body))
		s.expectList(row["asked"], []string{strings.TrimSuffix(got, ", "), s.last.Header.Get("X-Withheld-Count")},
			[]string{row["entries"], row["withheld"]})
	}
}

func (s *blocklistSteps) checkZone(kind, by string, rules int) {
	if _, err := exec.LookPath("named-checkzone"); err != nil {
		s.t.Skip("named-checkzone is not installed")
	}
	s.fetch(s.as(by), fmt.Sprintf("%sformat=rpz&kind=%s", blocklistPath, kind), http.StatusOK)
	zone := filepath.Join(s.tempDir(), "zone")
	s.must(os.WriteFile(zone, s.last.Body, 0o600))
	// With "-i local" it resolves nothing.
	loaded, err := exec.CommandContext(s.ctx, "named-checkzone", "-i", "local", "-D", "custody.rpz", zone).CombinedOutput()
	s.require(err == nil && strings.Count(string(loaded), "CNAME") == rules, "named-checkzone: %v\n%s", err, loaded)
}
