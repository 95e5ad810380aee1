package features

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cucumber/godog"
)

const (
	rulesPath = "/api/rules"
	// ruleLanguage is an engine, or Sigma, which the yaml engine reads.
	ruleLanguage = `(yaml|Sigma|hy|prolog|yara)`
)

type ruleSteps struct {
	*world
	// rule is "the rule" as it was saved, and author saved it.
	rule   value
	author *caller
	named  map[string]value
}

func (w *world) StepsRules(sc scenarioContext) {
	s := &ruleSteps{world: w, named: map[string]value{}}
	s.writing(sc)
	s.reading(sc)
	s.versioning(sc)
	(&ruleEngineSteps{ruleSteps: s}).register(sc)
	(&ruleLiveSteps{ruleSteps: s, ingests: map[string]ruleIngest{}}).register(sc)
}

func (s *ruleSteps) writing(sc scenarioContext) {
	sc.Step(`^`+quoted+` writes the `+ruleLanguage+` rule `+quoted+`:$`, func(by, language, name string, body *godog.DocString) {
		s.write(s.as(by), ruleRequest(language, name, body.Content+"\n"))
	})
	sc.Step(`^`+quoted+` writes the `+ruleLanguage+` rule `+quoted+` that looks for `+quoted+`$`, func(by, language, name, domain string) {
		s.write(s.as(by), ruleRequest(language, name, ruleLookingFor(language, domain)))
	})
	sc.Step(`^`+quoted+` writes a rule with '(.*)'$`, func(by, fields string) {
		request := ruleOfBeacons()
		maps.Copy(request, s.parse([]byte(fields)).fields())
		s.write(s.as(by), request)
	})
	sc.Step(`^`+quoted+` writes a rule of (\d+) bytes$`, func(by string, size int) { s.write(s.as(by), ruleRequest("yaml", "Long", ruleOfSize(size))) })
	sc.Step(`^`+quoted+` writes a `+ruleLanguage+` rule for `+quoted+` with a BOM, CRLF and blank lines, in a file saved (.+)$`, func(by, language, domain, how string) {
		body := "\ufeff" + strings.ReplaceAll("\n\n"+ruleLookingFor(language, domain)+"\n\n", "\n", "\r\n")
		s.write(s.as(by), s.saved(encode(ruleRequest(language, "From Windows", body)), how))
	})
	sc.Step(`^`+quoted+` edits the rule with '(.*)'$`, func(by, fields string) { s.act(s.as(by), http.MethodPatch, s.path(), []byte(fields)) })
	sc.Step(`^`+quoted+` edits the rule to look for `+quoted+`$`, func(by, domain string) {
		s.act(s.as(by), http.MethodPatch, s.path(), object{"body": ruleLookingFor(s.rule.text("engine"), domain)})
	})
	sc.Step(`^`+quoted+` edits the rule to be (\d+) bytes$`, func(by string, size int) {
		s.act(s.as(by), http.MethodPatch, s.path(), object{"body": ruleOfSize(size)})
	})
	sc.Step(`^`+quoted+` promotes the rule$`, func(by string) { s.act(s.as(by), http.MethodPost, s.path()+"/promote", nil) })
	sc.Step(`^`+quoted+` tests the rule on (it|an indicator of `+quoted+`)$`, func(by, what, domain string) {
		if what != "it" {
			s.parcel = bundleOf(ruleSighting(domain))
		}
		s.start(s.as(by), "/test", s.fixture())
	})
	sc.Step(`^`+quoted+` tests the rule with '(.*)'$`, func(by, body string) { s.start(s.as(by), "/test", []byte(body)) })
	sc.Step(`^`+quoted+` tests the rule on a fixture of (\d+) (KiB|MiB)$`, func(by string, size int, unit string) {
		s.parcel = bundleOf(indicator("description", filler(size, unit)))
		s.start(s.as(by), "/test", s.fixture())
	})
	sc.Step(`^`+quoted+` adds to the evidence the technique `+quoted+`$`, s.fileTechnique)

	s.deeds["delete the rule"] = func(by *caller) { s.act(by, http.MethodDelete, s.path(), nil) }
	s.deeds["read the rule"] = func(by *caller) { s.act(by, http.MethodGet, s.path(), nil) }
	s.deeds["read the rule by its id in capitals, padded"] = func(by *caller) {
		s.act(by, http.MethodGet, rulesPath+"/"+url.PathEscape(" "+strings.ToUpper(s.rule.text("id"))+" "), nil)
	}
}

func (s *ruleSteps) reading(sc scenarioContext) {
	sc.Step(`^the rule reads '(.*)'$`, func(fields string) {
		rule := s.get(s.author, s.path())
		for field, want := range s.parse([]byte(fields)).fields() {
			s.expect(rule, field, want)
		}
	})
	sc.Step(`^the rule belongs to `+quoted+`$`, func(owner string) { s.expect(s.get(s.author, s.path()), "owner_id", s.as(owner).id) })
	sc.Step(`^the rule names the techniques `+quoted+`$`, func(ids string) {
		s.expectSet("techniques", ruleTexts(s.get(s.author, s.path()).at("techniques")), split(ids))
	})
	sc.Step(`^the rule's audit trail is:$`, s.trail)
	sc.Step(`^the rule's history is `+quoted+`$`, func(types string) { s.expectList("history", s.ruleEvents(s.rule), split(types)) })
	sc.Step(`^`+quoted+` lists the rules `+quoted+`(?: with `+quoted+`)?$`, func(by, names, query string) {
		s.expectList("rules", column(s.get(s.as(by), rulesPath+"?"+query).at("items").list(), "name"), split(names))
	})
	sc.Step(`^`+quoted+` asks for the rules with `+quoted+`$`, func(by, query string) { s.act(s.as(by), http.MethodGet, rulesPath+"?"+query, nil) })
	sc.Step(`^the rule routes answer so, about a rule (that they wrote as an analyst|of a colleague|of another tenant):$`, s.answered)
	sc.Step(`^`+quoted+` finds a starter draft for each engine, and each can be tested$`, s.starters)
	sc.Step(`^`+quoted+` notes how many rules there are$`, func(by string) { s.named["list"] = s.get(s.as(by), rulesPath) })
	sc.Step(`^`+quoted+` finds (\d+) rules? fewer$`, func(by string, fewer int) {
		s.expect(s.get(s.as(by), rulesPath), "total", int(s.named["list"].number("total"))-fewer)
	})
	sc.Step(`^gap detection finds (the|no) technique without a rule$`, s.uncovered)
}

func ruleRequest(language, name, body string) object {
	return object{"name": name, "description": "", "engine": strings.Replace(language, "Sigma", "yaml", 1), "body": body}
}

func ruleOfBeacons() object {
	return ruleRequest("yaml", "Beacons", ruleLookingFor("yaml", "beacon.example"))
}

// ruleLookingFor matches ruleSighting of the same domain.
func ruleLookingFor(language, domain string) string {
	return fmt.Sprintf(map[string]string{
		"yaml":   "conditions:\n  all_of:\n    - has_domain(%s)\n",
		"hy":     "(defn match [inv]\n  (has-domain %q))\n",
		"prolog": "match(yes) :-\n    has_domain('%s').\n",
	}[language], domain)
}

func ruleSighting(domain string) object {
	return indicator("pattern", fmt.Sprintf("[domain-name:value = '%s']", domain))
}

func ruleOfSize(size int) string {
	body := ruleLookingFor("yaml", "beacon.example")
	return body + strings.Repeat("#", size-len(body))
}

func ruleTexts(list value) (texts []string) {
	for _, item := range list.list() {
		texts = append(texts, item.String())
	}
	return texts
}

func rulePath(rule value) string { return rulesPath + "/" + rule.text("id") }

func (s *ruleSteps) path() string { return rulePath(s.rule) }

func (s *ruleSteps) write(by *caller, request any) {
	if saved := s.act(by, http.MethodPost, rulesPath, request); !s.ignored {
		s.must(s.last.Decode(http.StatusCreated, nil))
		s.rule, s.author, s.named[saved.text("name")] = saved, by, saved
	}
}

func (s *ruleSteps) fixture() []byte { return fmt.Appendf(nil, `{"fixture":%s}`, s.parcel.body) }

// start asks for a test or a hunt of the rule.
func (s *ruleSteps) start(by *caller, verb string, body any) {
	if started := s.act(by, http.MethodPost, s.path()+verb, body); !s.ignored {
		s.must(s.last.Decode(http.StatusAccepted, nil))
		s.job = started.text("job_id")
	}
}

// ended waits for a job, however it ends.
func (s *ruleSteps) ended(id string) (job value) {
	s.eventually("job "+id+" to end", func() bool {
		job = s.get(s.author, "/api/jobs/"+id)
		return job.text("status") != "pending" && job.text("status") != "running"
	})
	return job
}

func (s *ruleSteps) result() value {
	job := s.ended(s.job)
	s.expect(job, "status", "success")
	return job.at("result")
}

// ruleEvents leaves out the jobs that concern a rule.
func (s *ruleSteps) ruleEvents(rule value) []string {
	types := column(s.events(s.as("admin"), "subject", rule.text("id")), "type")
	return slices.DeleteFunc(types, func(name string) bool {
		return !strings.HasPrefix(name, "rule.") || strings.Contains(name, "_requested.")
	})
}

// trail reads the table oldest first, and the paged list newest first, as every workbench list is.
func (s *ruleSteps) trail(table *godog.Table) {
	paged, want := s.all(s.author, s.path()+"/audit"), rows(table)
	s.require(len(paged) == len(want), "the trail is %s", paged)
	for i, row := range want {
		entry := paged[len(paged)-1-i]
		s.expect(entry, "action", row["action"], "user_id", s.as(row["by"]).id, "version", row["version"])
		s.require(strings.HasSuffix(entry.text("timestamp"), "Z") && entry.at("changes").raw != nil, "the entry is %s", entry)
		if row["action"] == "updated" {
			s.expectSet("changes", ruleTexts(entry.at("changes")), split(row["changes"]))
		}
	}
	inline := ruleTexts(s.get(s.author, s.path()).at("audit_trail"))
	s.expectSet("the trail in the rule", inline, ruleTexts(s.get(s.author, s.path()+"/audit").at("items")))
	s.expect(s.get(s.author, s.path()+"/audit?page_size=1&page=2"), "total", len(want), "items.0", paged[1].raw, "items.1", nil)
}

// answered reports every cell that is wrong, not only the first.
func (s *ruleSteps) answered(whose string, table *godog.Table) {
	s.addUser("analyst", "colleague", map[string]string{"of another tenant": "globex"}[whose])
	s.parcel = bundleOf(indicator())
	bodies := map[string]any{
		"POST /api/rules": ruleOfBeacons(), "PATCH /api/rules/{id}": object{"name": "Renamed"},
		"POST /api/rules/{id}/test": s.fixture(), "POST /api/rules/{id}/hunt": object{},
	}
	var wrong []string
	for _, heading := range table.Rows[0].Cells[1:] {
		role := heading.Value
		if whose == "that they wrote as an analyst" {
			s.addUser("analyst", "user", "")
			s.write(s.as("user"), ruleOfBeacons())
			s.call(s.as("admin"), http.MethodPatch, users+"/"+s.as("user").id, object{"role": role}, http.StatusOK)
		} else {
			s.addUser(role, "user", "")
			s.write(s.as("colleague"), ruleOfBeacons())
		}
		for _, row := range rows(table) {
			method, path, _ := strings.Cut(row["request"], " ")
			answer, err := s.as("user").Do(s.ctx, method, strings.Replace(path, "{id}", s.rule.text("id"), 1), bodies[row["request"]])
			s.must(err)
			if strconv.Itoa(answer.Status) != row[role] {
				wrong = append(wrong, fmt.Sprintf("%s as %s: want %s, but %.300s", row["request"], role, row[role], answer))
			}
		}
	}
	s.require(wrong == nil, "%s", strings.Join(wrong, "\n"))
}

func (s *ruleSteps) starters(by string) {
	s.author, s.parcel = s.as(by), bundleOf(indicator())
	for _, engine := range []string{"yaml", "hy", "prolog"} {
		found := s.all(s.author, rulesPath+"?engine="+engine)
		s.require(len(found) > 0, "there is no rule for %s", engine)
		for _, s.rule = range found {
			s.expect(s.get(s.author, s.path()), "status", "draft", "diagnostics", "[]")
			s.start(s.author, "/test", s.fixture())
			s.expectFields(s.result(), "matched", "details")
		}
	}
}

func ruleTechnique(id string) object {
	return dated("attack-pattern", "name", "Technique "+id, "external_references", []object{{"source_name": "mitre-attack", "external_id": id}})
}

func (s *ruleSteps) fileTechnique(by, id string) {
	s.parcel = bundleOf(ruleTechnique(id))
	s.send(s.as(by), s.investigation.id)
}

func (s *ruleSteps) uncovered(which string) {
	s.author = s.investigation.owner
	s.job = s.call(s.author, http.MethodPost, s.investigation.path()+"/gap-detection", nil, http.StatusAccepted).text("job_id")
	gaps := where(s.result().at("gaps").list(), "rule_id", "techniques-without-rule")
	s.require(len(gaps) == map[string]int{"the": 1, "no": 0}[which], "the gaps are %s", gaps)
	for _, gap := range gaps {
		s.expect(gap, "gap_type", "coverage", "hypothesis_id", nil, "affected_nodes", []string{s.parcel.id()})
		id := s.parse(encode(s.parcel.first())).text("external_references.0.external_id")
		s.require(strings.Contains(gap.text("description"), id), "the gap does not name %s: %s", id, gap)
	}
}
