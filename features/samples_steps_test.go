package features

import (
	"bytes"
	"fmt"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cucumber/godog"
	"github.com/google/uuid"

	"github.com/custody/custody/internal/testkit/harness"
)

const (
	// sampleWith captures the fields of a form or the parameters of a query, written as a query.
	sampleWith = `(?: with ` + quoted + `)?`
	sampleTime = `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}\+00:00$`
)

type sampleSteps struct {
	*world
	// files are contents, and analyses the newest of each, by the file's name.
	files    map[string][]byte
	analyses map[string]sampleAnalysis
	// places are the folders, addresses and ids that a step may name in braces.
	places map[string]string
}

// sampleAnalysis is read by whoever submitted it.
type sampleAnalysis struct {
	id string
	by *caller
}

func (a sampleAnalysis) path() string { return "/analyses/" + a.id }

func (w *world) StepsSamples(sc scenarioContext) {
	s := &sampleSteps{
		world: w, files: map[string][]byte{}, analyses: map[string]sampleAnalysis{},
		places: map[string]string{"an unknown id": uuid.NewString()},
	}
	s.fileSteps(sc)
	s.intakeSteps(sc)
	s.analysisSteps(sc)
	s.bundleSteps(sc)
	s.openingSteps(sc)
	s.documentSteps(sc)
	s.engineSteps(sc)
	s.yaraSteps(sc)
	s.detonationSteps(sc)
	s.triageSteps(sc)
	s.sampleErasureSteps(sc)
}

func (s *sampleSteps) intakeSteps(sc scenarioContext) {
	sc.Step(`^a feeder `+quoted+ofTenant+`$`, func(name, tenant string) { s.addKey(name, tenant, object{"scopes": []string{"intake"}}) })
	sc.Step(`^the feeder `+quoted+` signs as `+quoted+`$`, func(by, label string) { s.callers[by] = s.as(by).with("X-Submitter", label) })
	sc.Step(`^`+quoted+` uploads `+quoted+sampleWith+`$`, func(by, name, fields string) { s.upload(by, name, s.form(name, name, fields, "")) })
	sc.Step(`^`+quoted+` uploads `+quoted+` followed by `+quoted+`$`, func(by, name, fields string) { s.upload(by, name, s.form(name, name, "", fields)) })
	sc.Step(`^`+quoted+` uploads `+quoted+` under the filename `+quoted+`$`, func(by, name, filename string) { s.upload(by, name, s.form(name, filename, "", "")) })
	sc.Step(`^`+quoted+` uploads `+quoted+` (\d+) times at once, and one alone is new$`, s.uploadAtOnce)
	sc.Step(`^`+quoted+` has `+quoted+` analysed`+sampleWith+`$`, func(by, names, fields string) {
		for _, name := range split(names) {
			s.upload(by, name, s.form(name, name, fields, ""))
			s.must(s.last.Decode(http.StatusAccepted, nil))
			s.await(name, "completed")
		}
	})
	sc.Step(`^the upload is (queued|prioritized)(?: at priority (\d))?$`, func(decision, priority string) {
		s.must(s.last.Decode(http.StatusAccepted, nil))
		s.expect(s.answer(), "decision", decision, "duplicate_of", nil, "rejection_reason", nil)
		if priority != "" {
			s.expect(s.answer(), "priority", priority)
		}
	})
	sc.Step(`^the upload is a duplicate of `+quoted+`$`, func(name string) {
		s.must(s.last.Decode(http.StatusOK, nil))
		s.expect(s.answer(), "decision", "duplicate", "analysis_id", s.analysis(name).id, "duplicate_of", s.analysis(name).id, "sha256", sampleHashes(s.file(name))["sha256"])
	})
	sc.Step(`^the upload is rejected, naming `+quoted+`, and that is recorded$`, s.rejected)
	sc.Step(`^the upload's answer reads:$`, func(table *godog.Table) { s.reads(s.answer(), table) })
	sc.Step(`^the upload's answer and the analysis give the size and hashes of `+quoted+`$`, func(name string) {
		answer, record := s.answer(), s.record(name)
		s.expect(answer, "size_bytes", len(s.file(name)), "analysis_id", record.text("id"))
		s.expect(record, "sample_size_bytes", len(s.file(name)))
		for kind, hash := range sampleHashes(s.file(name)) {
			s.expect(answer, kind, hash)
			s.expect(record, "sample_hash_"+kind, hash)
		}
	})
	sc.Step(`^the sample routes answer so:$`, s.routesAnswer)

	s.deed("upload JSON as a sample", http.MethodPost, "/submit", object{"file": "hello"})
	s.deeds["upload a form without a file"] = func(by *caller) {
		form := s.form("", "", "priority=3", "")
		s.act(by.with("Content-Type", form.contentType), http.MethodPost, "/submit", form.body)
	}
	s.deed("list the analyses", http.MethodGet, "/analyses", nil)
}

type sampleForm struct {
	contentType string
	body        []byte
}

// form holds a file, unless its name is empty, between two sets of fields.
func (s *sampleSteps) form(name, filename, before, after string) sampleForm {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	write := func(fields string) {
		values := s.fields(fields)
		for _, field := range slices.Sorted(maps.Keys(values)) {
			s.must(form.WriteField(field, values[field]))
		}
	}
	write(before)
	if name != "" {
		part, err := form.CreateFormFile("file", filename)
		s.must(err)
		_, err = part.Write(s.file(name))
		s.must(err)
	}
	write(after)
	s.must(form.Close())
	return sampleForm{form.FormDataContentType(), body.Bytes()}
}

func (s *sampleSteps) fields(query string) map[string]string {
	values, err := url.ParseQuery(s.fill(query))
	s.must(err)
	fields := map[string]string{}
	for field := range values {
		fields[field] = values.Get(field)
	}
	return fields
}

func (s *sampleSteps) upload(by, name string, form sampleForm) {
	answer := s.act(s.as(by).with("Content-Type", form.contentType), http.MethodPost, "/submit", form.body)
	if s.last.Status == http.StatusAccepted {
		s.analyses[name] = sampleAnalysis{answer.text("analysis_id"), s.as(by)}
	}
}

func (s *sampleSteps) uploadAtOnce(by, name string, times int) {
	form := s.form(name, name, "", "")
	client := s.as(by).With("Content-Type", form.contentType)
	answers, failures := make([]harness.Response, times), make([]error, times)
	var uploads sync.WaitGroup
	for i := range times {
		uploads.Go(func() { answers[i], failures[i] = client.Do(s.ctx, http.MethodPost, "/submit", form.body) })
	}
	uploads.Wait()
	outcomes, id := map[string]int{}, s.parse(answers[0].Body).text("analysis_id")
	for i, answer := range answers {
		s.must(failures[i])
		body := s.parse(answer.Body)
		s.expect(body, "analysis_id", id)
		outcomes[fmt.Sprint(answer.Status, " ", body.text("decision"))]++
	}
	s.require(maps.Equal(outcomes, map[string]int{"202 queued": 1, "200 duplicate": times - 1}), "the answers were %v", outcomes)
	s.analyses[name] = sampleAnalysis{id, s.as(by)}
}

func (s *sampleSteps) rejected(naming string) {
	s.ignored = false
	s.must(s.last.Decode(http.StatusBadRequest, nil))
	answer := s.answer()
	s.expect(answer, "decision", "rejected", "duplicate_of", nil, "yara_matches", "[]", "vt.verdict", "unknown")
	for _, field := range split("sha256, md5, sha1, size_bytes, mime_type, sample_name, priority") {
		s.require(answer.at(field).raw != nil, "%s is null in %s", field, answer)
	}
	s.require(strings.Contains(answer.text("rejection_reason"), naming), "want %q named, but %s", naming, s.last)
	s.must(uuid.Validate(answer.text("analysis_id")))
	s.expectList("history", column(s.events(s.as("admin"), "subject", answer.text("analysis_id")), "type"), []string{"sample.rejected.v1"})
}

// routesAnswer has a column for each caller, and reports every cell that is wrong. An empty cell is not tried.
func (s *sampleSteps) routesAnswer(table *godog.Table) {
	var wrong []string
	for _, heading := range table.Rows[0].Cells[1:] {
		for _, row := range rows(table) {
			want, naming, _ := strings.Cut(row[heading.Value], " naming ")
			if want == "" {
				continue
			}
			answer := s.request(s.as(heading.Value), s.fill(row["request"]))
			body, _ := parse(answer.Body)
			_, explained := body.at("error").raw.(string)
			switch {
			case strconv.Itoa(answer.Status) != want,
				answer.Status >= http.StatusBadRequest && (!explained || !strings.Contains(body.String(), naming)),
				answer.Status == http.StatusUnauthorized && body.String() != `{"error":"unauthorized"}`:
				wrong = append(wrong, fmt.Sprintf("as %s: want %s, but %.300s", heading.Value, row[heading.Value], answer))
			}
		}
	}
	s.require(wrong == nil, "%s", strings.Join(wrong, "\n"))
}

// request sends a method and a path, with a valid body if the route takes one.
func (s *sampleSteps) request(by *caller, request string) harness.Response {
	method, path, _ := strings.Cut(request, " ")
	var body any
	switch {
	case method != http.MethodPost:
	case path == "/submit":
		form := s.form(unique("new")+".txt", "new.txt", "", "")
		by, body = by.with("Content-Type", form.contentType), form.body
	case strings.HasSuffix(path, "/reanalyse"):
		body = object{}
	case strings.HasSuffix(path, "/investigation"):
		body = object{"investigation_id": uuid.NewString()}
	default:
		body = object{"reason": "Awaiting legal advice"}
	}
	answer, err := by.Do(s.ctx, method, path, body)
	s.must(err)
	return answer
}

// fill replaces each name in braces: a place by its path or address, a file by the id of its
// analysis or by the field after a colon, and a tenant's name or an investigation's title by its id.
func (s *sampleSteps) fill(text string) string {
	return regexp.MustCompile(`\{[^{}"]+\}`).ReplaceAllStringFunc(text, func(braced string) string {
		name, field, _ := strings.Cut(strings.Trim(braced, "{}"), ":")
		switch {
		case field != "":
			return s.record(name).text(field)
		case s.analyses[name].id != "":
			return s.analyses[name].id
		case s.places[name] != "":
			return s.places[name]
		case s.tenants[name] != "":
			return s.tenants[name]
		}
		return s.titled(name).id
	})
}

func (s *sampleSteps) titled(title string) investigation {
	owner := s.investigation.owner
	s.require(owner != nil, "the scenario has no %q", title)
	found := where(s.all(owner, investigations), "title", title)
	s.require(len(found) == 1, "%d investigations are titled %q", len(found), title)
	return investigation{id: found[0].text("id"), owner: owner}
}

// reads holds a value to a table of fields, and reports every one that is wrong.
func (s *sampleSteps) reads(v value, table *godog.Table) {
	var wrong []string
	for _, row := range table.Rows {
		path, want := row.Cells[0].Value, row.Cells[1].Value
		parent, field := v, path
		if dot := strings.LastIndex(path, "."); dot >= 0 && want == "null" {
			parent, field = v.at(path[:dot]), path[dot+1:]
		}
		if !s.fits(v.at(path), want) || want == "null" && !parent.has(field) {
			wrong = append(wrong, fmt.Sprintf("%s is %.200s, want %s", path, v.at(path), want))
		}
	}
	s.require(wrong == nil, "%s\nin %.2000s", strings.Join(wrong, "\n"), v)
}

// fits compares a value with what a step says of it: a description, or else the value itself.
func (s *sampleSteps) fits(got value, want string) bool {
	var low, high float64
	if _, err := fmt.Sscanf(want, "from %g to %g", &low, &high); err == nil {
		n, err := strconv.ParseFloat(got.String(), 64)
		return err == nil && low <= n && n <= high
	}
	if part, found := strings.CutPrefix(want, "naming "); found {
		return strings.Contains(got.String(), s.fill(part))
	}
	if pattern, found := strings.CutPrefix(want, "like "); found {
		return regexp.MustCompile(pattern).MatchString(got.String())
	}
	switch want {
	case "a time":
		return regexp.MustCompile(sampleTime).MatchString(got.String())
	case "given":
		return !slices.Contains([]string{"", "null", "[]", "{}"}, got.String())
	}
	return got.String() == s.fill(want)
}
