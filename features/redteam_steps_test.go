package features

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cucumber/godog"
	"github.com/google/uuid"
)

const redTeamAPI = "/api/v1"

type redTeamSteps struct {
	*world
	// scenario and run are the ids of "the scenario" and "the emulation", and source that of the latest intelligence.
	scenario, run, source string
}

func (w *world) StepsRedTeam(sc scenarioContext) {
	s := &redTeamSteps{world: w}
	s.scenarios(sc)
	s.runs(sc)
	s.intel(sc)
	s.exports(sc)
	sc.Step(`^the red team routes answer so:$`, s.routesAnswer)
	sc.Step(`^the red team refuses these of `+quoted+`:$`, s.refuses)
	sc.Step(`^the red team's answer reads:$`, func(table *godog.Table) { s.reads(s.answer(), table) })
	sc.Step(`^these red team lists are empty: (.+)$`, func(paths string) {
		for _, path := range split(paths) {
			s.require(s.read(path).String() == "[]", "%s is %s", path, s.read(path))
		}
	})
	sc.Step(`^limit and offset cut these red team lists: (.+)$`, s.windows)
	w.deed("check the red team's health", http.MethodGet, redTeamAPI+"/health", nil)
}

func (s *redTeamSteps) scenarios(sc scenarioContext) {
	sc.Step(`^`+quoted+` composes the scenario `+quoted+` of `+quoted+`$`, func(by, name, ids string) {
		s.scenario = s.post(by, "/scenarios", object{"name": name, "technique_ids": split(ids)}).text("scenario_id")
	})
	sc.Step(`^`+quoted+` amends the scenario with '(.*)'$`, func(by, fields string) {
		s.act(s.as(by), http.MethodPatch, s.fill(redTeamAPI+"/scenarios/{scenario}"), []byte(fields))
	})
	sc.Step(`^the emulation scenario reads:$`, func(table *godog.Table) { s.reads(s.read("/scenarios/{scenario}"), table) })
	sc.Step(`^the emulation scenarios are `+quoted+`$`, func(names string) {
		s.expectList("scenarios", column(s.read("/scenarios").list(), "name"), split(names))
	})
	sc.Step(`^the emulation scenario `+quoted+` is offered$`, func(name string) {
		s.eventually("the scenario "+name, func() bool { return where(s.read("/scenarios").list(), "name", name) != nil })
		s.scenario = where(s.read("/scenarios").list(), "name", name)[0].text("scenario_id")
	})
	sc.Step(`^the catalogue has (\d+) techniques, and describes `+quoted+` so:$`, func(count int, id string, table *godog.Table) {
		catalogue := s.read("/intel/techniques").list()
		s.require(len(catalogue) == count, "the catalogue has %q", column(catalogue, "technique_id"))
		s.reads(s.only(catalogue, "technique_id", id), table)
	})
	sc.Step(`^the scenario and the emulation are found by their ids in capitals, padded$`, func() {
		for _, path := range []string{"/scenarios/{scenario}", "/runs/{run}", "/runs/{run}/results", "/stix/results/{run}", "/runs?scenario_id={scenario}"} {
			loose := func(id string) string { return url.PathEscape(" " + strings.ToUpper(id) + " ") }
			got := s.read(strings.NewReplacer("{scenario}", loose(s.scenario), "{run}", loose(s.run)).Replace(path))
			s.require(got.String() == s.read(path).String(), "%s is then %s", path, got)
		}
	})
}

func (s *redTeamSteps) runs(sc scenarioContext) {
	sc.Step(`^`+quoted+` (emulates|queues an emulation of) the scenario(?: with '(.*)')?$`, func(by, how, fields string) {
		var body any
		if how == "emulates" {
			body = s.merged(object{"async": false}, fields)
		} else if fields != "" {
			body = s.merged(object{}, fields)
		}
		s.run = s.post(by, "/scenarios/{scenario}/run", body).text("run_id")
	})
	sc.Step(`^`+quoted+` asks for a probe of `+quoted+`(?: with '(.*)')?$`, func(by, id, fields string) {
		s.run = s.post(by, "/intel/probe-request", s.merged(object{"technique_id": id}, fields)).text("task_id")
	})
	sc.Step(`^`+quoted+` calls the emulation off$`, func(by string) { s.post(by, "/runs/{run}/cancel", nil) })
	sc.Step(`^`+quoted+` reports the alert `+quoted+` of `+quoted+` for `+quoted+`$`, func(by, alert, source, id string) {
		s.post(by, "/runs/{run}/alerts", object{"technique_id": id, "source": source, "alert_id": alert})
	})
	sc.Step(`^the emulation completes with `+quoted+`$`, func(want string) {
		s.awaitCompletion(s.run)
		var got []string
		for _, result := range s.read("/runs/{run}/results").list() {
			got = append(got, result.text("technique_id")+" "+result.text("status"))
		}
		s.expectList("results", got, split(want))
	})
	sc.Step(`^the emulation's (record|results|report) reads?:$`, func(what string, table *godog.Table) {
		s.reads(s.read(strings.TrimSuffix("/runs/{run}/"+what, "/record")), table)
	})
	sc.Step(`^the scenario has (\d+) emulations?, and the newest is the emulation$`, func(count int) {
		runs := s.read("/runs?scenario_id={scenario}").list()
		s.require(len(runs) == count && runs[0].text("run_id") == s.run, "the runs are %s", runs)
	})
	sc.Step(`^the scenario is emulated unasked$`, func() {
		s.eventually("a run", func() bool { return s.read("/runs?scenario_id={scenario}").list() != nil })
		s.run = s.only(s.read("/runs").list(), "scenario_id", s.scenario).text("run_id")
	})
	sc.Step(`^the emulations complete, having started in the order `+quoted+`$`, s.startedInOrder)
}

func (s *redTeamSteps) awaitCompletion(id string) {
	var run value
	s.eventually("the run to end", func() bool {
		run = s.read("/runs/" + id)
		return run.text("status") != "queued" && run.text("status") != "running"
	})
	s.expect(run, "status", "completed")
}

func (s *redTeamSteps) startedInOrder(ids string) {
	var firsts []value
	for _, id := range column(s.read("/runs").list(), "run_id") {
		if s.read("/runs/"+id).text("status") != "cancelled" {
			s.awaitCompletion(id)
			firsts = append(firsts, s.read("/runs/"+id+"/results").at("0"))
		}
	}
	executed := func(result value) time.Time {
		at, err := time.Parse(time.RFC3339, result.text("executed_at"))
		s.must(err)
		return at
	}
	slices.SortFunc(firsts, func(a, b value) int { return executed(a).Compare(executed(b)) })
	s.expectList("order", column(firsts, "technique_id"), split(ids))
}

// fill replaces the placeholders of a path, a body or an expected value.
func (s *redTeamSteps) fill(text string) string {
	return strings.NewReplacer("{scenario}", s.scenario, "{run}", s.run, "{source}", s.source,
		"{investigation}", s.investigation.id, "{unknown}", uuid.NewString()).Replace(text)
}

func (s *redTeamSteps) read(path string) value { return s.get(s.as("admin"), redTeamAPI+s.fill(path)) }

func (s *redTeamSteps) post(by, path string, body any) value {
	return s.act(s.as(by), http.MethodPost, redTeamAPI+s.fill(path), body)
}

func (s *redTeamSteps) merged(body object, fields string) object {
	if fields != "" {
		maps.Copy(body, s.parse([]byte(s.fill(fields))).fields())
	}
	return body
}

func (s *redTeamSteps) only(items []value, path, want string) value {
	found := where(items, path, want)
	s.require(len(found) == 1, "%d have the %s %s, among %.900s", len(found), path, want, items)
	return found[0]
}

// reads holds v to a table of paths and values. A value may be "a UUID", "a time" or "naming" some text.
func (s *redTeamSteps) reads(v value, table *godog.Table) {
	for _, row := range table.Rows {
		path, want := row.Cells[0].Value, s.fill(row.Cells[1].Value)
		got := v.text(path)
		holds := got == want
		if text, naming := strings.CutPrefix(want, "naming "); naming {
			holds = strings.Contains(got, text)
		} else if want == "a UUID" {
			holds = uuid.Validate(got) == nil
		} else if want == "a time" {
			_, err := time.Parse(time.RFC3339, got)
			holds = err == nil
		}
		// A null must be there as one, and not be left out.
		if want == "null" && !strings.Contains(path, ".") {
			s.expectFields(v, path)
		}
		s.require(holds, "%s is %s, want %s, in %.1500s", path, got, want, v)
	}
}

func (s *redTeamSteps) request(by, request, body string) {
	method, path, _ := strings.Cut(request, " ")
	var content any
	if body != "" {
		content = []byte(s.fill(body))
	}
	s.act(s.as(by), method, redTeamAPI+s.fill(path), content)
}

// routesAnswer takes each heading after the request and its body as the names of callers, and reports every cell that is wrong.
func (s *redTeamSteps) routesAnswer(table *godog.Table) {
	var wrong []string
	for _, row := range rows(table) {
		for _, heading := range table.Rows[0].Cells[2:] {
			for _, by := range split(heading.Value) {
				if s.request(by, row["request"], row["body"]); s.ignored {
					s.refused(s.last.Status, "")
				}
				if strconv.Itoa(s.last.Status) != row[heading.Value] {
					wrong = append(wrong, fmt.Sprintf("as %s, want %s, but %.300s", by, row[heading.Value], s.last))
				}
			}
		}
	}
	s.require(wrong == nil, "%s", strings.Join(wrong, "\n"))
}

func (s *redTeamSteps) refuses(by string, table *godog.Table) {
	for _, row := range rows(table) {
		status, err := strconv.Atoi(row["status"])
		s.must(err)
		s.request(by, row["request"], row["body"])
		s.refused(status, row["naming"])
	}
}

func (s *redTeamSteps) windows(paths string) {
	for _, path := range split(paths) {
		whole := ruleTexts(s.read(path))
		s.require(len(whole) > 1, "%s is too short to cut: %s", path, whole)
		for query, want := range map[string][]string{"limit=1": whole[:1], "offset=1": whole[1:], "limit=1&offset=1": whole[1:2], "offset=1000": nil} {
			s.expectList(path+"?"+query, ruleTexts(s.read(path+"?"+query)), want)
		}
	}
}
