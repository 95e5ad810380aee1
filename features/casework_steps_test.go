package features

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/cucumber/godog"
)

var caseUser = regexp.MustCompile(`"@(\w+)"`)

type caseSteps struct {
	*world
	// entry is the latest answer about a task or a hypothesis.
	entry value
}

func (w *world) StepsCaseWork(sc scenarioContext) {
	s := &caseSteps{world: w}
	s.fieldSteps(sc)
	s.rightsSteps(sc)
	s.taskSteps(sc)
	s.evidenceSteps(sc)
}

func (s *caseSteps) path(below string) string { return s.investigation.path() + below }

func (s *caseSteps) read(below string) value { return s.get(s.investigation.owner, s.path(below)) }

// withUsers puts a user's id in the place of "@name".
func (s *caseSteps) withUsers(text string) []byte {
	return caseUser.ReplaceAllFunc([]byte(text), func(name []byte) []byte {
		user := s.as(strings.Trim(string(name), `"@`))
		return encode(s.get(user, me).text("user_id"))
	})
}

func (s *caseSteps) expectAll(got value, fields string) {
	for field, want := range s.parse(s.withUsers(fields)).fields() {
		s.expectFields(got, field)
		s.expect(got, field, want)
	}
}

func (s *caseSteps) set(by string, fields any) { s.act(s.as(by), http.MethodPatch, s.path(""), fields) }

func (s *caseSteps) fieldSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` sets the case's `+notebookJSON+`$`, func(by, fields string) { s.set(by, s.withUsers(fields)) })
	sc.Step(`^`+quoted+` opens a case with `+notebookJSON+`$`, func(by, fields string) {
		if opened := s.act(s.as(by), http.MethodPost, investigations, s.withUsers(fields)); opened.has("id") {
			s.investigation = investigation{id: opened.text("id"), owner: s.as(by)}
		}
	})
	sc.Step(`^the case reads `+notebookJSON+`$`, func(fields string) {
		s.expectAll(s.answer(), fields)
		s.expectAll(s.read(""), fields)
	})
	sc.Step(`^the case work is refused with (\d+), naming `+quoted+`$`, s.refused)
	sc.Step(`^these requests about the case are refused:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			s.act(s.investigation.owner, row["method"], s.path(row["below"]), s.withUsers(row["body"]))
			s.refused(http.StatusUnprocessableEntity, row["naming"])
		}
	})
	sc.Step(`^the case's timeline begins `+quoted+`$`, func(summary string) { s.expect(s.read("/timeline"), "items.0.summary", summary) })
	sc.Step(`^the case's `+quoted+` has the `+quoted+` `+quoted+` by their `+quoted+`, and (\d+) as `+quoted+`$`,
		func(below, list, texts, field string, count int, counter string) {
			read := s.read(below)
			s.expectList(list, column(read.at(list).list(), field), split(texts))
			s.expect(read, counter, count)
		})
	sc.Step(`^before the last change, the case's `+quoted+` had `+quoted+` as `+quoted+`$`, func(below, field, want string) {
		before := s.read("/timeline").number("items.0.sequence") - 1
		s.expect(s.get(s.as("audrey"), replayAsOf(s.path(below), fmt.Sprintf("%.0f", before))), field, want)
	})
}

func (s *caseSteps) rightsSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` assigns the case to `+quoted+`$`, func(by, to string) { s.set(by, object{"assignee_id": s.as(to).id}) })
	sc.Step(`^`+quoted+` opens the case to the team$`, func(by string) { s.set(by, object{"visibility": "team"}) })
	sc.Step(`^`+quoted+` hands the case over to `+quoted+`$`, func(by, to string) {
		s.set(by, object{"owner_id": s.as(to).id})
		s.expect(s.answer(), "owner_id", s.as(to).id)
		s.investigation.owner = s.as(to)
	})
	sc.Step(`^`+quoted+` may (neither read nor|read but not|read and) change the case$`, func(by, may string) {
		s.expectReading(s.as(by), may != "neither read nor")
		s.expectChanging(s.as(by), may == "read and")
	})
	sc.Step(`^`+quoted+` may not give the case another owner, assignee or visibility$`, func(by string) {
		for field, to := range (object{"owner_id": s.as(by).id, "assignee_id": nil, "visibility": "team"}) {
			s.set(by, object{field: to})
			s.refused(http.StatusForbidden, field)
		}
	})
	sc.Step(`^another tenant does not find the case$`, func() {
		for _, below := range []string{"", "/tasks", "/notes", "/evidence?rejected=true"} {
			s.call(s.as("admin"), http.MethodGet, s.path(below), nil, http.StatusNotFound)
		}
	})
}

func statusIf(allowed bool, status int) int {
	if allowed {
		return status
	}
	return http.StatusForbidden
}

func (s *caseSteps) expectReading(by *caller, may bool) {
	id := s.investigation.id
	for _, path := range []string{
		s.path(""), s.path("/tasks"), s.path("/notes"), s.path("/evidence?rejected=true"), s.path("/timeline"),
		s.investigation.graph(), reportsPath + "?investigation_id=" + id,
	} {
		s.call(by, http.MethodGet, path, nil, statusIf(may, http.StatusOK))
	}
	s.call(by, http.MethodPost, s.path("/gap-detection"), nil, statusIf(may, http.StatusAccepted))
	for _, path := range []string{investigations, "/api/search?q=nightjar", taxiiRoot + "collections/"} {
		s.require(strings.Contains(s.get(by, path).String(), id) == may, "%s is wrong about the case", path)
	}
}

func (s *caseSteps) expectChanging(by *caller, may bool) {
	s.call(by, http.MethodPatch, s.path(""), object{"severity": "low"}, statusIf(may, http.StatusOK))
	s.call(by, http.MethodPost, s.path("/seeds"), object{"seeds": []object{{"value": "seed.example"}}}, statusIf(may, http.StatusAccepted))
	s.call(by, http.MethodPost, s.path("/notes"), object{"content": "Seen"}, statusIf(may, http.StatusCreated))
	s.call(by, http.MethodPost, s.path("/tasks"), object{"title": "Look"}, statusIf(may, http.StatusCreated))
	s.call(by, http.MethodPost, s.path("/report-draft"), object{"report_type": "tactical"}, statusIf(may, http.StatusAccepted))
	if s.get(by, me).text("role") == "viewer" {
		return
	}
	sent := indicator(s.property("investigation"), s.investigation.id, s.property("origin"), "external", s.property("link type"), "confirmed")
	s.call(by, http.MethodPost, "/ingest", sent, http.StatusOK)
	linkType := s.evidenceOf(idOf(sent)).text("link_type")
	s.require((linkType == "confirmed") == may, "what they ingest is %s", linkType)
}

func (s *caseSteps) taskSteps(sc scenarioContext) {
	lists := map[string]string{"task": "/tasks", "hypothesis": "/hypotheses"}
	retitle := func(by, thing, etag string) {
		path := s.path(lists[thing] + "/" + s.entry.text("id"))
		s.act(s.as(by).with("If-Match", etag), http.MethodPatch, path, object{"title": unique("Title")})
	}
	sc.Step(`^`+quoted+` adds the task `+notebookJSON+`$`, func(by, fields string) {
		s.entry = s.call(s.as(by), http.MethodPost, s.path("/tasks"), s.withUsers(fields), http.StatusCreated)
	})
	sc.Step(`^`+quoted+` changes the task with `+notebookJSON+`$`, func(by, fields string) {
		s.entry = s.act(s.as(by), http.MethodPatch, s.path("/tasks/"+s.entry.text("id")), s.withUsers(fields))
	})
	sc.Step(`^the task reads `+notebookJSON+`$`, func(fields string) {
		s.expectAll(s.entry, fields)
		s.expect(s.read("/tasks"), "items.0", s.entry, "items.0.investigation_id", s.investigation.id)
	})
	sc.Step(`^`+quoted+` adds a (task|hypothesis) and keeps its ETag$`, func(by, thing string) {
		s.entry = s.act(s.as(by), http.MethodPost, s.path(lists[thing]), object{"title": "First"})
		s.expect(s.entry, "etag", s.last.Header.Get("ETag"))
	})
	sc.Step(`^`+quoted+` retitles that (task|hypothesis) under the kept ETag$`, func(by, thing string) {
		retitle(by, thing, s.entry.text("etag"))
		s.require(s.ignored || s.answer().text("etag") != s.entry.text("etag"), "the ETag has not moved: %s", s.last)
	})
	sc.Step(`^`+quoted+` retitles that (task|hypothesis) under the investigation's ETag$`, func(by, thing string) {
		s.call(s.as(by), http.MethodPost, s.path("/notes"), object{"content": "Later"}, http.StatusCreated)
		s.act(s.as(by), http.MethodGet, s.path(""), nil)
		retitle(by, thing, s.last.Header.Get("ETag"))
	})
}

func (s *caseSteps) evidenceSteps(sc scenarioContext) {
	nodes := func() []value { return s.get(s.investigation.owner, s.investigation.graph()).at("nodes").list() }
	await := func(by *caller, below string, body object) value {
		heard := s.hearSuccess(by, s.call(by, http.MethodPost, s.path(below), body, http.StatusAccepted).text("job_id"))
		return heard[len(heard)-1].data.at("result")
	}
	sc.Step(`^`+quoted+` unfiles the node `+quoted+` because `+quoted+`$`, func(by, label, reason string) {
		found := where(nodes(), "data.label", label)
		s.require(len(found) == 1, "the nodes of that label are %s", found)
		path := s.path("/evidence/" + found[0].text("id") + "?reason=" + url.QueryEscape(reason))
		s.call(s.as(by), http.MethodDelete, path, nil, http.StatusNoContent)
		rejected := s.read("/evidence?rejected=true").at("items.0")
		s.expectFields(rejected, "reason", "rejected_at")
		s.expect(rejected, "object.id", found[0].text("id"), "reason", reason, "link_type", found[0].text("data.link_type"))
	})
	sc.Step(`^`+quoted+` takes the rejected object back$`, func(by string) {
		id := s.read("/evidence?rejected=true").text("items.0.object.id")
		s.call(s.as(by), http.MethodPost, s.path("/evidence"), object{"object_id": id}, http.StatusCreated)
	})
	sc.Step(`^a report of the case has lines for `+quoted+` alone$`, func(types string) {
		evidence := await(s.investigation.owner, "/report-draft", object{"tlp": "amber"}).at("sections.evidence")
		s.expectSet("the report's lines", column(evidence.at("items").list(), "type"), split(types))
		s.expect(evidence, "withheld", 0)
	})
	sc.Step(`^the workspace of `+quoted+` has an indicator of `+quoted+`$`, func(by, domain string) {
		s.call(s.as(by), http.MethodPost, "/ingest", indicator("pattern", "[domain-name:value = '"+domain+"']"), http.StatusOK)
	})
	sc.Step(`^`+quoted+` gives the case the seeds `+quoted+`$`, func(by, values string) {
		var seeds []object
		for _, one := range split(values) {
			seeds = append(seeds, object{"value": one})
		}
		await(s.as(by), "/seeds", object{"seeds": seeds})
	})
	sc.Step(`^the case's nodes are `+quoted+`$`, func(labels string) { s.expectList("nodes", column(nodes(), "data.label"), split(labels)) })
}
