package features

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/cucumber/godog"
)

type ruleEngineSteps struct{ *ruleSteps }

func (s *ruleEngineSteps) register(sc scenarioContext) {
	sc.Step(`^a fixture of these objects:$`, func(text *godog.DocString) {
		var objects []object
		for _, o := range s.parse([]byte(text.Content)).list() {
			objects = append(objects, o.fields())
		}
		s.parcel = bundleOf(objects...)
	})
	sc.Step(`^`+quoted+` gets the same verdict and the same objects in each language:$`, s.agree)
	sc.Step(`^the test finds `+quoted+`$`, func(names string) { s.must(s.finds(s.result(), names)) })
	sc.Step(`^the test's details have:$`, s.details)
	sc.Step(`^the test's details mention `+quoted+`$`, func(text string) {
		details := s.result().text("details")
		s.require(strings.Contains(details, text), "the details are %s", details)
	})
	sc.Step(`^`+quoted+` saves each public Sigma rule without diagnostics$`, s.saveCorpus)
	sc.Step(`^the rule has a diagnostic(?: on line (\d+))?(?: that names `+quoted+`)?$`, s.diagnosed)
	sc.Step(`^the job fails with the rule's diagnostic$`, func() {
		job := s.ended(s.job)
		s.expect(job, "status", "failed", "result", nil)
		s.require(strings.Contains(job.text("error"), s.rule.text("diagnostics.0.message")), "the error is %q, and the rule %s", job.text("error"), s.rule)
	})
	sc.Step(`^`+quoted+` writes a `+ruleLanguage+` rule whose body is '(.*)'$`, func(by, language, body string) {
		s.write(s.as(by), ruleRequest(language, "Odd", ruleLines(body)))
	})
	sc.Step(`^`+quoted+` writes a yaml rule whose aliases stand for a billion conditions$`, func(by string) {
		body := "conditions:\n  all_of:\n    - &a0 stix_type(note)\n"
		for level := range 9 {
			body += fmt.Sprintf("    - &a%d {all_of: [%s]}\n", level+1, strings.Join(slices.Repeat([]string{fmt.Sprint("*a", level)}, 10), ", "))
		}
		s.write(s.as(by), ruleRequest("yaml", "Aliases", body))
	})
	sc.Step(`^`+quoted+` writes a yaml rule nested (\d+) deep$`, func(by string, depth int) {
		body := "conditions: " + strings.Repeat("{all_of: [", depth) + "stix_type(note)" + strings.Repeat("]}", depth)
		s.write(s.as(by), ruleRequest("yaml", "Nested", body))
	})
	sc.Step(`^each of these tests by `+quoted+` fails, naming its limit, while the server answers:$`, s.exhaust)
	sc.Step(`^each of these rules by `+quoted+` is refused, and touches neither file nor port:$`, s.confined)
}

// ruleLines lets one cell of a table hold several lines.
func ruleLines(cell string) string { return strings.ReplaceAll(cell, " ⏎ ", "\n") + "\n" }

// trial saves a rule and starts its test, so that several can run at once.
func (s *ruleEngineSteps) trial(by, engine, body string) (job string) {
	s.write(s.as(by), ruleRequest(engine, "Trial", body))
	s.start(s.author, "/test", s.fixture())
	return s.job
}

// agree reports every case that is wrong, not only the first.
func (s *ruleEngineSteps) agree(by string, table *godog.Table) {
	engines := []string{"yaml", "hy", "prolog"}
	forms := map[string]string{"yaml": "conditions:\n  all_of:\n    - %s\n", "hy": "(defn match [inv] %s)\n", "prolog": "match(M) :- %s.\n"}
	fill := s.patternValues()
	var wrong []string
	for _, row := range rows(table) {
		var jobs, answers []string
		for _, engine := range engines {
			jobs = append(jobs, s.trial(by, engine, fmt.Sprintf(forms[engine], fill.Replace(row[engine]))))
		}
		for i, engine := range engines {
			job := s.ended(jobs[i])
			if err := s.finds(job.at("result"), fill.Replace(row["finds"])); err != nil {
				wrong = append(wrong, fmt.Sprintf("%s: %v (error: %s)", row[engine], err, job.at("error")))
			}
			answers = append(answers, job.text("result.object_ids"))
		}
		if len(slices.Compact(slices.Clone(answers))) > 1 {
			wrong = append(wrong, fmt.Sprintf("%s: %s differ: %.300s", row["yaml"], engines, answers))
		}
	}
	s.require(wrong == nil, "%s", strings.Join(wrong, "\n"))
}

// patternValues takes values from the parcel's indicators, so that no scenario spells out a hostile host.
func (s *ruleEngineSteps) patternValues() *strings.Replacer {
	var pairs []string
	for name, path := range map[string]string{"{domain}": "domain-name:value", "{network}": "ipv4-addr:value", "{md5}": "file:hashes.md5"} {
		if found := regexp.MustCompile(path + ` = '([^']+)'`).FindSubmatch(s.parcel.body); found != nil {
			pairs = append(pairs, name, string(found[1]))
		}
	}
	return strings.NewReplacer(pairs...)
}

// finds holds a result to "nothing", to "a match" with whatever objects, or to a list of objects.
func (s *ruleEngineSteps) finds(result value, names string) error {
	got := ruleTexts(result.at("object_ids"))
	switch {
	case result.at("object_ids").raw == nil || result.at("details").raw == nil:
		return fmt.Errorf("the result is %.300s", result)
	case result.text("matched") != strconv.FormatBool(names != "nothing"):
		return fmt.Errorf("want %s, but the result is %.300s", names, result)
	case names != "a match" && !slices.Equal(slices.Sorted(slices.Values(got)), s.meant(names)):
		return fmt.Errorf("want %s, which is %.300s, but got %.300s", names, fmt.Sprint(s.meant(names)), fmt.Sprint(got))
	}
	return nil
}

// meant finds objects of the parcel by id, by name, as "every <type>" or as "the indicator of <value>".
func (s *ruleEngineSteps) meant(names string) (ids []string) {
	if names == "nothing" {
		return nil
	}
	for _, name := range split(names) {
		before := len(ids)
		for _, o := range values(s.parcel.objects) {
			sought, byValue := strings.CutPrefix(name, "the indicator of ")
			if slices.Contains([]string{o.text("id"), o.text("name"), "every " + o.text("type")}, name) || byValue && strings.Contains(o.text("pattern"), "'"+sought+"'") {
				ids = append(ids, o.text("id"))
			}
		}
		s.require(len(ids) > before, "the fixture has no %q", name)
	}
	return slices.Sorted(slices.Values(ids))
}

func (s *ruleEngineSteps) details(table *godog.Table) {
	details := s.result().at("details").list()
	for _, row := range rows(table) {
		s.require(slices.ContainsFunc(details, func(detail value) bool {
			s.expectFields(detail, "condition", "matched", "object_ids", "message")
			return strings.Contains(detail.text("condition"), row["condition"]) && detail.text("matched") == row["matched"] && detail.text("message") != "" &&
				slices.Equal(slices.Sorted(slices.Values(ruleTexts(detail.at("object_ids")))), s.meant(row["objects"]))
		}), "no detail is %v: %s", row, details)
	}
}

func (s *ruleEngineSteps) saveCorpus(by string) {
	paths, err := filepath.Glob(filepath.Join(s.inCorpus("sigma-linux"), "*.yml"))
	s.must(err)
	s.require(len(paths) > 0, "the corpus has no Sigma rule")
	for _, path := range paths {
		body, err := os.ReadFile(path)
		s.must(err)
		s.write(s.as(by), ruleRequest("Sigma", filepath.Base(path), string(body)))
		s.expect(s.rule, "name", filepath.Base(path), "diagnostics", "[]")
	}
}

func (s *ruleEngineSteps) diagnosed(line, name string) {
	first := s.get(s.author, s.path()).at("diagnostics.0")
	s.expectFields(first, "line", "message")
	s.require(first.text("message") != "" && strings.Contains(strings.ToLower(first.text("message")), name), "the diagnostic is %s", first)
	if line != "" {
		s.expect(first, "line", line)
	}
}

func (s *ruleEngineSteps) exhaust(by string, table *godog.Table) {
	s.parcel = bundleOf(indicator())
	var wrong []string
	for _, row := range rows(table) {
		id := s.trial(by, row["engine"], ruleLines(row["body"]))
		s.expect(s.rule, "diagnostics", "[]")
		s.call(s.as("nobody"), http.MethodGet, "/readyz", nil, http.StatusOK)
		job := s.ended(id)
		named := slices.ContainsFunc(split(row["limit"]), func(limit string) bool { return strings.Contains(job.text("error"), limit) })
		if job.text("status") != "failed" || !named {
			wrong = append(wrong, fmt.Sprintf("%s: want a failure that names %s, but the job is %.400s", row["body"], row["limit"], job))
		}
	}
	s.require(wrong == nil, "%s", strings.Join(wrong, "\n"))
}

// confined accepts a refusal on saving or on running, since both fail the test's job.
func (s *ruleEngineSteps) confined(by string, table *godog.Table) {
	dir, secret := s.tempDir(), unique("secret")
	kept, mark := filepath.Join(dir, "kept"), filepath.Join(dir, "mark")
	s.must(os.WriteFile(kept, []byte(secret+".\n"), 0o600))
	listener, err := new(net.ListenConfig).Listen(s.ctx, "tcp", "127.0.0.1:0")
	s.must(err)
	s.later(listener.Close)
	var reached atomic.Bool
	go func() {
		if conn, err := listener.Accept(); err == nil {
			reached.Store(true)
			_ = conn.Close()
		}
	}()
	fill := strings.NewReplacer("{file}", kept, "{mark}", mark, "{port}", strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))

	s.parcel = bundleOf(indicator())
	for _, row := range rows(table) {
		job := s.ended(s.trial(by, row["engine"], ruleLines(fill.Replace(row["body"]))))
		s.require(job.text("status") == "failed" && strings.Contains(job.text("error"), row["naming"]), "%s: want a refusal that names %q, but the job is %s", row["body"], row["naming"], job)
		s.require(!strings.Contains(job.String()+s.rule.String(), secret), "%s read the file: %s", row["body"], job)
	}
	_, err = os.Stat(mark)
	s.require(errors.Is(err, fs.ErrNotExist), "a rule left its mark: %v", err)
	s.require(!reached.Load(), "a rule reached the port")
}
