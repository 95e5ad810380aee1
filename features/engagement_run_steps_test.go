package features

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	// engagementRun is "the engagement run", which has a name where a scenario has several.
	engagementRun = `the engagement run(?: ` + quoted + `)?`

	engagementUngated = "T1082, T1033, T1057, T1016, T1049, T1083, T1087.001, T1069.001, T1518, T1124, T1046"
	engagementGated   = "T1059.004, T1140, T1560.001, T1070.004, T1552.001, T1222.002, T1036.003, T1105, T1071.001, T1041, T1566.002"
)

func (s *engagementSteps) runSteps(sc scenarioContext) {
	sc.Step(`^`+engagementRun+` of `+quoted+` is (started|carried out)$`, func(name, techniques, how string) { s.start(name, techniques, how == "carried out") })
	sc.Step(`^an engagement run of every gated technique is carried out$`, func() { s.start("", engagementGated, true) })
	sc.Step(`^an engagement run of the whole catalogue is carried out$`, func() {
		catalogue := column(s.get(s.team, "/api/v1/intel/techniques").list(), "technique_id")
		s.expectSet("the catalogue", catalogue, split(engagementUngated+", "+engagementGated))
		s.start("", strings.Join(catalogue, ", "), true)
	})
	sc.Step(`^`+engagementRun+` is cancelled$`, func(name string) {
		s.act(s.team, http.MethodPost, s.runPath(name)+"/cancel", nil)
		s.succeeds()
	})
	sc.Step(`^`+engagementRun+` ends as (completed|killed|cancelled), with `+quoted+`$`, s.endsWith)
	sc.Step(`^`+engagementRun+` ends as killed, without having started$`, func(name string) {
		s.expect(s.ended(name), "status", "killed", "started_at", nil)
		s.require(len(s.results(name)) == 0, "it has the results %s", s.results(name))
	})
	sc.Step(`^the engagement run names the token$`, func() { s.expect(s.ended(""), "token_id", s.token().text("token_id")) })
	sc.Step(`^every step of the engagement run is a dry run that names `+quoted+`$`, s.allDry)
	sc.Step(`^the report of the engagement run has no score and no gap$`, func() {
		report := s.get(s.team, s.runPath("")+"/report")
		s.expectFields(report.at("executive_summary"), "coverage_score")
		s.expect(report, "executive_summary.coverage_score", nil, "gap_summary.gap_count", 0)
		s.require(len(s.get(s.team, "/api/v1/stix/gaps").list()) == 0, "a gap was exported")
	})
	sc.Step(`^all (\d+) steps of the engagement run ran, and the history authorises the gated ones alone$`, s.allRan)
	sc.Step(`^the engagement history authorises no step$`, func() { s.expectList("authorised steps", s.authorisedSteps(), nil) })

	sc.Step(`^the drill has a link, (\d+) visits?, and the status `+quoted+`$`, s.drillIs)
	sc.Step(`^the drill's page says that it was an exercise, and asks for nothing$`, func() {
		page := strings.ToLower(string(s.last.Body))
		s.require(s.last.Status == http.StatusOK && strings.HasPrefix(s.last.Header.Get("Content-Type"), "text/html") && strings.Contains(page, "exercise"), "%s", s.last)
		s.require(!regexp.MustCompile(`<(form|input|textarea|script|iframe)|(src|href)=`).MatchString(page), "%s", page)
	})
	sc.Step(`^the drill's link answers (\d+)$`, func(status int) { s.call(s.as("nobody"), http.MethodGet, s.drill, nil, status) })
	sc.Step(`^a drill's link that was never handed out answers (\d+)$`, func(status int) {
		s.call(s.as("nobody"), http.MethodGet, "/drill/"+strings.Repeat("a", len(s.drill)-len("/drill/")), nil, status)
	})

	s.deeds["follow the drill's link"] = func(by *caller) { s.act(by, http.MethodGet, s.drill, nil) }
	s.deeds["start an engagement run"] = func(by *caller) { s.act(by, http.MethodPost, s.trigger("T1033"), nil) }
	s.deed("queue an engagement probe", http.MethodPost, "/api/v1/intel/probe-request", object{"technique_id": "T1033"})
}

// trigger makes a scenario, and returns the path that runs it.
func (s *engagementSteps) trigger(techniques string) string {
	scenario := s.call(s.team, http.MethodPost, "/api/v1/scenarios", object{"name": unique("engagement"), "technique_ids": split(techniques)}, http.StatusCreated)
	return "/api/v1/scenarios/" + scenario.text("scenario_id") + "/run"
}

func (s *engagementSteps) start(name, techniques string, wait bool) {
	s.runs[name] = s.call(s.team, http.MethodPost, s.trigger(techniques), object{"async": !wait}, http.StatusOK).text("run_id")
}

func (s *engagementSteps) runPath(name string) string { return "/api/v1/runs/" + s.runs[name] }

func (s *engagementSteps) results(name string) []value {
	return s.get(s.team, s.runPath(name)+"/results").list()
}

func (s *engagementSteps) ended(name string) (run value) {
	s.eventually("the run to end", func() bool {
		run = s.get(s.team, s.runPath(name))
		return run.text("status") != "queued" && run.text("status") != "running"
	})
	return run
}

// outcomes calls a step "ran" whether or not a rule detected it, which is not this area's concern.
func (s *engagementSteps) outcomes(name string) (outcomes []string) {
	for _, result := range s.results(name) {
		status := result.text("status")
		if status == "success" || status == "detected" {
			status = "ran"
		}
		outcomes = append(outcomes, result.text("technique_id")+" "+status)
	}
	return outcomes
}

func (s *engagementSteps) endsWith(name, status, outcomes string) {
	s.expect(s.ended(name), "status", status)
	want := split(outcomes)
	if status != "completed" {
		// The stop ends the run at once. Its worker records the step that was cut short afterwards.
		s.eventually("the last step's result", func() bool { return len(s.results(name)) >= len(want) })
	}
	got := s.outcomes(name)
	s.require(slices.Equal(got, want), "the steps are %q, with the errors %q", got, column(s.results(name), "error"))
}

func (s *engagementSteps) allDry(gate string) {
	results := s.results("")
	s.expectList("steps", column(results, "technique_id"), split(engagementGated))
	for _, result := range results {
		s.expect(result, "status", "dry_run", "evidence", "[]")
		s.require(strings.Contains(strings.ToLower(result.text("error")), gate), "want %q named in %s", gate, result)
	}
}

func (s *engagementSteps) allRan(count int) {
	results := s.results("")
	s.require(len(results) == count, "the steps are %q", s.outcomes(""))
	for _, result := range results {
		ran := []string{"success", "detected"}
		if result.text("technique_id") == "T1566.002" {
			ran = []string{"partial"}
		}
		s.require(slices.Contains(ran, result.text("status")) && len(result.at("evidence").list()) > 0, "a step did not run: %s", result)
	}
	s.expectSet("authorised steps", s.authorisedSteps(), split(engagementGated))
}

func (s *engagementSteps) authorisedSteps() []string {
	return column(where(s.get(s.team, engagementHistory).list(), "action", "step_authorized"), "technique_id")
}

func (s *engagementSteps) drillIs(visits int, status string) {
	result := s.get(s.team, s.runPath("")+"/results").at("0")
	s.expect(result, "technique_id", "T1566.002", "status", status, "findings.0.visits", visits)
	s.drill = result.text("findings.0.link")
	s.require(regexp.MustCompile(`^/drill/[\w-]{16,}$`).MatchString(s.drill), "the link is %s", s.drill)
}
