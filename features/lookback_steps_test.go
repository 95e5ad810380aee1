package features

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/storage/blob"
)

const (
	sweepsPath = "/api/sweeps"
	// lastLearnt ends the names of the domains by which a scenario knows that a look back is over.
	lastLearnt = ".last.example"
)

type lookbackSteps struct {
	*world
	// batchID is that of the last domain logged.
	batchID string
	sweeper *caller
	swept   value
}

func (w *world) StepsLookback(sc scenarioContext) {
	s := &lookbackSteps{world: w}
	s.learningSteps(sc)
	s.alertSteps(sc)
	s.sweepSteps(sc)
	s.huntSteps(sc)
}

func (s *lookbackSteps) log(by *caller, domain string, status int) value {
	batch := s.call(by, http.MethodPost, "/logs", object{"query": domain}, status)
	s.batchID = batch.text("batch_id")
	return batch
}

func (s *lookbackSteps) learn(by *caller, domain string, properties ...any) {
	o := indicator(append(properties, "pattern", "[domain-name:value = '"+domain+"']")...)
	s.expect(s.call(by, http.MethodPost, "/ingest", bundleOf(o).body, http.StatusOK), "status", "completed", "rejected", 0)
}

func (s *lookbackSteps) learningSteps(sc scenarioContext) {
	// That is after the look back which the ingest itself starts, unless the machine is busy.
	inAMoment := func() string { return time.Now().UTC().Add(3 * time.Second).Format("2006-01-02T15:04:05.000Z") }
	sc.Step(`^`+quoted+` has logged `+quoted+`$`, func(by, domain string) { s.log(s.as(by), domain, http.StatusOK) })
	sc.Step(`^`+quoted+` has logged `+quoted+`, and cancelled the batch's job$`, func(by, domain string) {
		batch := s.log(s.as(by).with("Prefer", "respond-async"), domain, http.StatusAccepted)
		s.call(s.as(by), http.MethodPost, "/api/jobs/"+batch.text("job_id")+"/cancel", nil, http.StatusOK)
	})
	sc.Step(`^`+quoted+` learns of `+quoted+`, which is valid in a moment$`, func(by, domain string) {
		s.learn(s.as(by), domain, "valid_from", inAMoment())
	})
	sc.Step(`^`+quoted+` learns of `+quoted+`, which is allowed for a moment$`, func(by, domain string) {
		entry := object{"values": []string{domain}, "reason": "Under review", "expires_at": inAMoment()}
		s.call(s.as(by), http.MethodPost, allowlistPath, entry, http.StatusCreated)
		s.learn(s.as(by), domain)
	})
	sc.Step(`^`+quoted+` empties the allowlist$`, func(by string) {
		for _, id := range column(s.all(s.as(by), allowlistPath), "id") {
			s.call(s.as(by), http.MethodDelete, allowlistPath+"/"+id, nil, http.StatusNoContent)
		}
	})
	sc.Step(`^the file of that batch is lost$`, func() {
		request := s.events(s.as("admin"), "subject", s.batchID, "type", "logs.received.v1")[0]
		files, err := filepath.Glob(filepath.Join(s.server.Data, "blobs", blob.Key(request.text("data.segments.0.blob"))+"*"))
		s.require(err == nil && len(files) == 1, "the segment's files are %q: %v", files, err)
		s.must(os.Remove(files[0]))
	})
}

// awaitAlert returns all the caller's alerts, once one is of a value.
func (s *lookbackSteps) awaitAlert(by *caller, text string) (alerts []value) {
	s.eventually("an alert of "+text, func() bool {
		alerts = s.all(by, "/api/alerts")
		return len(where(alerts, "value", text)) > 0
	})
	return alerts
}

func (s *lookbackSteps) alertSteps(sc scenarioContext) {
	// Look backs follow one another, and each comes to the newest batch last.
	sc.Step(`^once it has looked back, the alerts of `+quoted+` are:$`, func(name string, table *godog.Table) {
		by, last := s.as(name), unique("host")+lastLearnt
		s.log(by, last, http.StatusOK)
		s.learn(by, last)
		s.expectRows(table, slices.DeleteFunc(s.awaitAlert(by, last), func(a value) bool {
			return strings.HasSuffix(a.text("value"), lastLearnt)
		}))
	})
	sc.Step(`^`+quoted+` is soon alerted of `+quoted+`, and of (\d+) others?$`, func(by, text string, others int) {
		alerts := s.awaitAlert(s.as(by), text)
		s.require(len(alerts) == others+1, "the alerts are of %q", column(alerts, "value"))
		s.expect(where(alerts, "value", text)[0], "retroactive", true, "count", 1)
	})
	sc.Step(`^nothing was recorded to look back in the tenant `+quoted+`, which has no logs$`, func(tenant string) {
		requests := func(tenant string) []value {
			name := "auditor of " + tenant
			s.addUser("auditor", name, tenant)
			return s.events(s.as(name), "type", "lookback.requested.v1")
		}
		s.require(len(requests("home")) > 0, "an auditor cannot see a look back")
		s.require(len(requests(tenant)) == 0, "a look back was asked for")
	})
}

// expectRows compares some items, in any order, with a table that names their fields.
func (s *lookbackSteps) expectRows(table *godog.Table, items []value) {
	var got, want []string
	for _, item := range items {
		cells := map[string]string{}
		for _, heading := range table.Rows[0].Cells {
			cells[heading.Value] = item.text(heading.Value)
		}
		got = append(got, fmt.Sprint(cells))
	}
	for _, row := range rows(table) {
		want = append(want, fmt.Sprint(row))
	}
	s.expectSet("the items", got, want)
}

func (s *lookbackSteps) resultOf(by *caller, path string, body any) value {
	s.job = s.call(by, http.MethodPost, path, body, http.StatusAccepted).text("job_id")
	s.hearSuccess(by, s.job)
	return s.get(by, s.jobPath()).at("result")
}

func (s *lookbackSteps) sweepSteps(sc scenarioContext) {
	sweep := func(by string, body any) { s.sweeper, s.swept = s.as(by), s.resultOf(s.as(by), sweepsPath, body) }
	sc.Step(`^`+quoted+` sweeps for '(.*)'$`, func(by, body string) { sweep(by, []byte(body)) })
	sc.Step(`^`+quoted+` sweeps for the values of their source$`, func(by string) {
		sweep(by, object{"source_id": s.get(s.as(by), sourcesPath).text("items.0.id")})
	})
	sc.Step(`^the sweep is complete for (\d+) values from `+quoted+` to `+quoted+`, and saw:$`, func(count int, from, to string, table *godog.Table) {
		s.expect(s.swept, "complete", true, "values", count, "searched.0.from", from, "searched.0.to", to, "searched.0.error", nil)
		s.expectRows(table, s.swept.at("seen").list())
		for _, seen := range s.swept.at("seen").list() {
			s.expect(seen, "count", len(seen.at("examples").list()))
		}
	})
	sc.Step(`^the sweep had no record to search$`, func() {
		s.expect(s.swept, "complete", true, "seen", "[]", "searched.0.from", nil, "searched.0.to", nil)
	})
	sc.Step(`^the sweep has raised no alert$`, func() { s.expect(s.get(s.sweeper, "/api/alerts"), "total", 0) })
	sc.Step(`^the sweep is not complete, names that batch, and saw `+quoted+` once$`, func(text string) {
		s.expect(s.swept, "complete", false, "seen.0.value", text, "seen.0.count", 1)
		s.require(strings.Contains(s.swept.text("searched.0.error"), s.batchID), "the result is %s", s.swept)
	})
	sc.Step(`^these sweeps are refused:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			status, err := strconv.Atoi(row["status"])
			s.must(err)
			s.act(s.as(row["by"]), http.MethodPost, sweepsPath, []byte(row["body"]))
			s.refused(status, row["naming"])
		}
	})
}

func (s *lookbackSteps) huntSteps(sc scenarioContext) {
	huntPath := func(by, engine, body string) string {
		return rulePath(s.call(s.as(by), http.MethodPost, rulesPath, ruleRequest(engine, "Draft", body), http.StatusCreated)) + "/hunt"
	}
	sc.Step(`^hunts by `+quoted+` for `+quoted+` in Windows command lines find:$`, func(by, word string, table *godog.Table) {
		path := huntPath(by, "yaml", fmt.Sprintf(commandLineRule, word, "windows"))
		for _, row := range rows(table) {
			result := s.resultOf(s.as(by), path, []byte(row["body"]))
			if row["log_matches"] == "" {
				s.require(!result.has("log_matches"), "the result is %s", result)
				continue
			}
			examples := ruleTexts(result.at("log_matches.examples"))
			s.expect(result, "log_matches.count", row["log_matches"], "log_matches.count", len(examples))
			s.require(!slices.ContainsFunc(examples, func(e string) bool { return !strings.Contains(e, word) }), "the examples are %q", examples)
		}
		s.expect(s.get(s.as(by), "/api/alerts"), "total", 0)
	})
	sc.Step(`^`+quoted+` cannot hunt the logs with a Hy rule$`, func(by string) {
		s.act(s.as(by), http.MethodPost, huntPath(by, "hy", ruleLookingFor("hy", "evil.example")), object{"logs": true})
		s.refused(http.StatusUnprocessableEntity, "Sigma")
	})
}
