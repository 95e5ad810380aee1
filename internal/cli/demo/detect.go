package demo

import (
	"context"
	"net/http"
	"slices"
	"strings"
)

const redTeam = "/api/v1"

const accountsRule = `title: The list of accounts is read
description: A build has no reason to ask who else uses the host.
tags: [attack.discovery, attack.t1087.001]
logsource: {category: process_creation, product: linux}
detection:
  selection:
    CommandLine|contains: /etc/passwd
  condition: selection
level: medium
`

const surveyRule = `title: The system is surveyed with uname
description: Written for the gap that emulating Paper Lantern showed.
tags: [attack.discovery, attack.t1082]
logsource: {category: process_creation, product: linux}
detection:
  selection:
    Image|endswith: /uname
    CommandLine|contains: ' -a'
  condition: selection
level: low
`

// promote has the analyst write a rule and the senior put it to work.
func (s *story) promote(ctx context.Context, name, severity, body string) string {
	id := s.post(ctx, s.analyst, "/api/rules", object{"name": name, "severity": severity, "engine": "yaml", "body": body}).id()
	s.post(ctx, s.senior, "/api/rules/"+id+"/promote", nil)
	return id
}

func (s *story) writeRules(ctx context.Context) {
	s.tour.rule = s.promote(ctx, "The list of accounts is read", "medium", accountsRule)
}

func (s *story) emulate(ctx context.Context) {
	s.post(ctx, s.senior, redTeam+"/intel/ingest", nil)
	var scenarios []object
	s.call(ctx, s.senior, http.MethodGet, redTeam+"/scenarios", nil, &scenarios)
	for _, scenario := range scenarios {
		if strings.Contains(scenario.text("name"), campaignName) {
			s.tour.run = s.post(ctx, s.senior, redTeam+"/scenarios/"+scenario.text("scenario_id")+
				"/run", object{"async": false}).text("run_id")
		}
	}
	s.require(s.tour.run != "", "no scenario was made of %s", campaignName)
	s.requireCoverage(ctx, map[string]string{"T1087.001": "closed", "T1082": "open", "T1033": "open"})
}

// closeGaps closes one with a rule, which a probe proves, and one with an alert. The rest stay open.
func (s *story) closeGaps(ctx context.Context) {
	s.promote(ctx, "The system is surveyed with uname", "low", surveyRule)
	s.post(ctx, s.senior, redTeam+"/intel/probe-request", object{"technique_id": "T1082", "priority": "high"})
	s.post(ctx, s.senior, redTeam+"/runs/"+s.tour.run+
		"/alerts", object{"technique_id": "T1033", "source": "siem.corp.test", "alert_id": "ALERT-1042"})
	s.await(ctx, "the probe", func() bool {
		var runs []object
		s.call(ctx, s.senior, http.MethodGet, redTeam+"/runs", nil, &runs)
		return !slices.ContainsFunc(runs, func(run object) bool {
			return run.text("status") == "queued" || run.text("status") == "running"
		})
	})
	s.requireCoverage(ctx, map[string]string{"T1082": "closed", "T1033": "closed", "T1083": "open"})
}

func (s *story) requireCoverage(ctx context.Context, want map[string]string) {
	var gaps []object
	s.call(ctx, s.senior, http.MethodGet, redTeam+"/gaps", nil, &gaps)
	got := map[string]string{}
	for _, gap := range gaps {
		got[gap.text("technique_id")] = gap.text("state")
	}
	for id, state := range want {
		s.require(got[id] == state, "the gap of %s is %q, and should be %q", id, got[id], state)
	}
}
