package features

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/intel/stix"
)

const reportsPath = "/api/analysis/reports"

type reportSteps struct {
	*world
	// drafted is the job that drafted "the report".
	drafted value
	kept    map[string]string
	// secrets are what would give the amber indicator away.
	secrets []string
}

func (w *world) StepsReports(sc scenarioContext) {
	s := &reportSteps{world: w}
	sc.Step(`^`+quoted+` orders a report(?: of type `+quoted+` at `+quoted+`)?$`, func(by, kind, level string) {
		s.drafted = w.draftedReport(w.as(by), object{"report_type": kind, "tlp": level})
	})
	sc.Step(`^`+quoted+` edits the report with '(.*)'$`, func(by, body string) { w.act(w.as(by), http.MethodPatch, s.path(), []byte(body)) })
	sc.Step(`^`+quoted+` finds the reports `+quoted+`$`, func(by, types string) {
		w.expectList("reports", column(w.all(w.as(by), reportsPath), "report_type"), split(types))
	})
	sc.Step(`^`+quoted+` sends a newer version of the report's malware$`, func(by string) {
		id := where(s.read().at("sections.evidence.items").list(), "type", "malware")[0].text("id")
		w.parcel = bundleOf(dated("malware", "id", id, "name", "Renamed", "modified", "2025-01-01T00:00:00.000Z"))
		w.send(w.as(by), w.investigation.id)
	})
	sc.Step(`^`+quoted+` publishes the report (\d+) times while `+quoted+` edits each of its texts$`, s.race)
	sc.Step(`^`+quoted+` adds an amber indicator, with a relationship, a grouping and a hypothesis that refer to it$`, s.addAmber)

	sc.Step(`^the job's result is the report's sections$`, func() {
		id := s.drafted.text("result.report_id")
		w.expect(s.read(), "sections", s.drafted.at("result.sections"), "id", id, "report_id", id,
			"investigation_id", w.investigation.id, "author_id", w.investigation.owner.id)
		w.expectFields(s.read().at("sections"), append(reportTexts(), "evidence")...)
	})
	sc.Step(`^the report reads:$`, func(table *godog.Table) {
		read := s.read()
		for path, want := range rows(table)[0] {
			w.expect(read, path, want)
		}
	})
	sc.Step(`^the report's hash is that of its Markdown, and it names the sequence that it rests on$`, func() {
		read := s.read()
		w.expect(read, "sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(s.form("markdown")))))
		w.require(read.number("sequence") > 0, "the sequence is %s", read.at("sequence"))
	})
	sc.Step(`^the report's bundle holds its evidence, and one report about it$`, s.bundleHoldsEvidence)
	sc.Step(`^the report's bundle passes the OASIS schemas$`, func() {
		w.expectStandard([]byte(s.form("stix")))
	})
	sc.Step(`^the report's page may run no script$`, func() {
		s.form("html")
		policy := w.last.Header.Get("Content-Security-Policy")
		w.require(strings.HasPrefix(policy, "default-src 'none';") && !strings.Contains(policy, "script-src"), "the policy is %q", policy)
	})
	sc.Step(`^every form of the report shows each filed object$`, func() {
		s.everyFormSays(column(w.all(w.investigation.owner, w.investigation.path()+"/evidence"), "object.id"))
	})
	sc.Step(`^every form of the report says `+quoted+`$`, func(texts string) { s.everyFormSays(split(texts)) })
	sc.Step(`^every form of the report says that (\d+) objects? w(?:as|ere) withheld$`, func(count int) {
		stated := regexp.MustCompile(fmt.Sprintf(`"withheld":%[1]d\b|\b%[1]d (\w+ )?objects? [^.]*withheld`, count))
		for format, text := range s.forms() {
			w.require(stated.MatchString(text), "the %s form does not say so: %s", format, text)
		}
	})
	sc.Step(`^every form of the report is kept for comparison$`, func() { s.kept = s.forms() })
	sc.Step(`^every form of the report is as it was$`, func() {
		now := s.forms()
		w.require(maps.Equal(now, s.kept), "it was %v, and is %v", s.kept, now)
	})
	sc.Step(`^neither the job's result nor any form of the report tells of the amber indicator$`, func() {
		shown := s.forms()
		shown["job's"] = s.drafted.String()
		for format, text := range shown {
			for _, secret := range s.secrets {
				w.require(!strings.Contains(strings.ToLower(text), secret), "the %s form has %q: %s", format, secret, text)
			}
		}
	})

	w.deeds["read the report"] = func(by *caller) { w.act(by, http.MethodGet, s.path(), nil) }
	w.deeds["read the report as a PDF"] = func(by *caller) { w.act(by, http.MethodGet, s.path()+"?format=pdf", nil) }
	w.deeds["publish the report"] = func(by *caller) { w.act(by, http.MethodPost, s.path()+"/publish", nil) }
}

// draftedReport asks for a report of the investigation and returns the finished job, or null after a refusal.
func (w *world) draftedReport(by *caller, order any) (job value) {
	started := w.act(by, http.MethodPost, w.investigation.path()+"/report-draft", order)
	if w.ignored {
		return job
	}
	w.must(w.last.Decode(http.StatusAccepted, nil))
	w.job = started.text("job_id")
	w.eventually("the draft", func() bool {
		job = w.get(by, w.jobPath())
		return job.text("status") != "pending" && job.text("status") != "running"
	})
	w.expect(job, "status", "success")
	return job
}

func reportTexts() []string {
	return []string{"executive_summary", "key_findings", "gaps_and_caveats", "judgements", "recommendations"}
}

func (s *reportSteps) path() string { return reportsPath + "/" + s.drafted.text("result.report_id") }

func (s *reportSteps) read() value { return s.get(s.investigation.owner, s.path()) }

func (s *reportSteps) form(format string) string {
	s.act(s.investigation.owner, http.MethodGet, s.path()+"?format="+format, nil)
	s.succeeds()
	return string(s.last.Body)
}

func (s *reportSteps) forms() map[string]string {
	forms := map[string]string{}
	for format, mediaType := range map[string]string{"json": "application/json", "markdown": "text/markdown", "html": "text/html", "stix": "application/stix+json"} {
		forms[format] = s.form(format)
		s.require(strings.HasPrefix(s.last.Header.Get("Content-Type"), mediaType), "the %s form is sent as %q", format, s.last.Header.Get("Content-Type"))
	}
	return forms
}

func (s *reportSteps) everyFormSays(texts []string) {
	for format, form := range s.forms() {
		for _, text := range texts {
			s.require(strings.Contains(form, text), "the %s form lacks %q: %s", format, text, form)
		}
	}
}

func (s *reportSteps) bundleHoldsEvidence() {
	objects := s.parse([]byte(s.form("stix"))).at("objects").list()
	reports := where(objects, "type", "report")
	s.require(len(reports) == 1, "the bundle has %d reports", len(reports))
	for _, item := range column(s.read().at("sections.evidence.items").list(), "id") {
		s.require(slices.Contains(column(objects, "id"), item), "the bundle lacks %s", item)
		s.require(strings.Contains(reports[0].text("object_refs"), item), "the report does not refer to %s", item)
	}
}

func (s *reportSteps) addAmber(by string) {
	secret := indicator("name", "Whimbrel", "pattern", "[domain-name:value = 'informant.example']", "object_marking_refs", []string{stix.Amber.MarkingID()})
	tool := dated("tool", "name", "Dunlin")
	s.secrets = []string{"whimbrel", "informant", strings.TrimPrefix(idOf(secret), "indicator--")}
	s.parcel = bundleOf(secret, tool,
		dated("relationship", "relationship_type", "indicates", "source_ref", idOf(secret), "target_ref", idOf(tool)),
		dated("grouping", "name", "First wave", "context", "suspicious-activity", "object_refs", []string{idOf(secret), idOf(tool)}))
	s.send(s.as(by), s.investigation.id)
	s.call(s.as(by), http.MethodPost, s.investigation.path()+"/hypotheses",
		object{"title": "The tool calls home", "status": "supported", "supporting_evidence": []string{idOf(secret)}}, http.StatusCreated)
}

func (s *reportSteps) race(publisher string, times int, editor string) {
	var racers sync.WaitGroup
	send := func(status *int, by *caller, method, path string, body any) {
		racers.Go(func() {
			if answer, err := by.Do(s.ctx, method, path, body); err == nil {
				*status = answer.Status
			}
		})
	}
	edits, publishes := make([]int, len(reportTexts())), make([]int, times)
	for i, name := range reportTexts() {
		send(&edits[i], s.as(editor), http.MethodPatch, s.path(), object{name: fmt.Sprint("Rewritten as number ", i)})
	}
	for i := range publishes {
		send(&publishes[i], s.as(publisher), http.MethodPost, s.path()+"/publish", nil)
	}
	racers.Wait()

	slices.Sort(publishes)
	s.require(slices.Equal(publishes, append([]int{http.StatusOK}, slices.Repeat([]int{http.StatusConflict}, times-1)...)), "publishing was answered %v", publishes)
	published := s.form("markdown")
	for i, status := range edits {
		want := http.StatusConflict
		if strings.Contains(published, fmt.Sprint("Rewritten as number ", i)) {
			want = http.StatusOK
		}
		s.require(status == want, "edit %d was answered %d, and the published report is %s", i, status, published)
	}
}
