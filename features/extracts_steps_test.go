package features

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/cucumber/godog"

	"github.com/custody/custody/events"
)

type extractSteps struct {
	*auditSteps
	// files are those of the latest extract, and header is that of its answer.
	files  auditFiles
	header http.Header
}

func (w *world) StepsExtracts(sc scenarioContext) {
	s := &extractSteps{auditSteps: &auditSteps{world: w}}
	const ceiling = `(?: at TLP (\w+))?$`
	sc.Step(`^`+quoted+` has ingested an indicator of `+quoted+` named `+quoted+`$`, func(by, domain, name string) {
		sent := indicator("name", name, "pattern", "[domain-name:value = '"+domain+"']")
		s.call(s.as(by), http.MethodPost, "/ingest", object{"objects": []object{sent}}, http.StatusOK)
	})
	sc.Step(`^`+quoted+` has retracted the only source$`, func(by string) {
		source := s.all(s.as(by), sourcesPath)[0].text("id")
		s.call(s.as(by), http.MethodPost, retractionsPath, object{"source_id": source, "reason": retractionReason}, http.StatusCreated)
	})
	sc.Step(`^`+quoted+` takes an extract of the value `+quoted+ceiling, func(by, text, tlp string) { s.take(by, "value", text, tlp) })
	sc.Step(`^`+quoted+` takes an extract of the hash of the only sample$`, func(by string) {
		s.take(by, "value", strings.ToUpper(s.events(s.as(by), "type", "sample.accepted")[0].text("data.md5")), "")
	})
	sc.Step(`^`+quoted+` takes an extract of the (investigation|object|oldest alert|latest run)`+ceiling, func(by, thing, tlp string) {
		s.take(by, "subject", s.subject(by, thing), tlp)
	})
	sc.Step(`^the extract's events are:$`, func(table *godog.Table) {
		var want []string
		for _, row := range table.Rows {
			want = append(want, split(row.Cells[0].Value)...)
		}
		s.expectList("the extract's events", s.actions(), want)
	})
	sc.Step(`^the extract holds `+quoted+`$`, func(texts string) {
		for _, text := range split(texts) {
			s.require(bytes.Contains(s.files["events.jsonl"], []byte(text)), "%q is not in:\n%s", text, s.files["events.jsonl"])
		}
	})
	sc.Step(`^the extract (is empty, and )?holds nothing of `+quoted+`$`, s.holdsNothingOf)
	sc.Step(`^the extract leaves out (\d+) events for their TLP and (\d+) for another tenant$`, func(above, others string) {
		s.expectList("the counts", []string{s.header.Get("X-Withheld-Count"), s.header.Get("X-Other-Tenant-Count")}, []string{above, others})
		stated := `"above_tlp":` + above + `,"other_tenants":` + others + `}`
		s.require(bytes.Contains(s.files["extract.json"], []byte(stated)), "it states %s", s.files["extract.json"])
	})
	sc.Step(`^the extract leaves out (\d+) events for a secret$`, func(secrets string) {
		s.expectList("the count", []string{s.header.Get("X-Secret-Count")}, []string{secrets})
	})
	sc.Step(`^the extract verifies offline, and tells in order of `+quoted+`$`, s.tellsInOrder)
	sc.Step(`^the extract fails once `+quoted+` is changed to `+quoted+`$`, func(from, to string) {
		s.files["events.jsonl"] = bytes.Replace(s.files["events.jsonl"], []byte(from), []byte(to), 1)
		_, err := s.verifyExtract(s.zipped(s.files))
		s.stops("a changed byte", err, "event")
	})
	sc.Step(`^these extracts are refused:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			s.act(s.as(row["by"]), http.MethodGet, auditExport+"?"+row["query"], nil)
			status, err := strconv.Atoi(row["status"])
			s.must(err)
			s.refused(status, row["naming"])
		}
	})
}

func (s *extractSteps) subject(by, thing string) string {
	switch thing {
	case "investigation":
		return s.investigation.id
	case "object":
		return s.parcel.id()
	case "oldest alert":
		return s.events(s.as(by), "type", "alert.opened")[0].text("data.alert_id")
	}
	queued := s.events(s.as(by), "type", "run.queued")
	return queued[len(queued)-1].text("data.run_id")
}

// take checks that every extract verifies, and holds only events of the caller's tenant.
func (s *extractSteps) take(by, parameter, text, tlp string) {
	query := url.Values{parameter: {text}}
	if tlp != "" {
		query.Set("tlp", tlp)
	}
	s.files = nil
	if s.act(s.as(by), http.MethodGet, auditExport+"?"+query.Encode(), nil); s.last.Status != http.StatusOK {
		return
	}
	s.pack, s.header = s.save(s.last.Body), s.last.Header
	s.files = s.unzipped(s.pack)
	_, err := s.verifyExtract(s.pack)
	s.must(err)
	for _, e := range s.recorded() {
		s.require(e.Tenant == cmp.Or(s.as(by).tenant, "default"), "%s is of the tenant %s", e.Type, e.Tenant)
	}
}

func (s *extractSteps) recorded() (all []events.Recorded) {
	s.require(s.files != nil, "there is no extract: %d %.300s", s.last.Status, s.last.Body)
	for line := range bytes.Lines(s.files["events.jsonl"]) {
		stored, ok := events.ParseLeaf(bytes.TrimSpace(line))
		s.require(ok, "%s is no event", line)
		e, err := events.Decode(stored)
		s.must(err)
		all = append(all, e)
	}
	return all
}

func (s *extractSteps) actions() (all []string) {
	for _, e := range s.recorded() {
		all = append(all, strings.TrimSuffix(e.Type, ".v1"))
	}
	return all
}

func (s *extractSteps) holdsNothingOf(empty, texts string) {
	actions := s.actions()
	s.require((empty != "") == (len(actions) == 0), "it has the events %q", actions)
	for name, content := range s.files {
		held := func(text string) bool { return bytes.Contains(content, []byte(text)) }
		s.require(!slices.ContainsFunc(split(texts), held), "%s holds:\n%s", name, content)
	}
}

// verifyExtract runs with nothing on the PATH, so it could start no database.
func (s *extractSteps) verifyExtract(path string) (string, error) {
	cmd := exec.CommandContext(s.ctx, s.server.Binary, "audit", "verify", path)
	cmd.Env = []string{"PATH="}
	said, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, said)
	}
	return string(said), err
}

func (s *extractSteps) tellsInOrder(texts string) {
	said, err := s.verifyExtract(s.pack)
	s.must(err)
	rest := said
	for _, text := range split(texts) {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		s.require(found, "%q does not come next in:\n%s", text, said)
	}
}
