package features

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"

	"github.com/cucumber/godog"
)

const commandLineRule = `title: %[1]s is run
logsource: {product: %[2]s, category: process_creation}
detection: {selection: {CommandLine|contains: %[1]s}, condition: selection}
`

type logBatchSteps struct {
	*world
	records []byte
	// batch is the latest that was accepted, and earlier the one before.
	batch, earlier value
	raised         []value
}

func (w *world) StepsLogBatches(sc scenarioContext) {
	s := &logBatchSteps{world: w}
	s.shipping(sc)
	s.checking(sc)
	w.deed("ship a record", http.MethodPost, "/logs", object{"message": "harmless"})
	w.deeds["read the batch"] = func(by *caller) { w.act(by, http.MethodGet, s.path(), nil) }
}

func (s *logBatchSteps) shipping(sc scenarioContext) {
	sc.Step(`^`+quoted+` ships these records:$`, func(by string, records *godog.DocString) {
		s.records = []byte(records.Content)
		s.ship(s.as(by), "", s.records)
	})
	sc.Step(`^`+quoted+` ships them again(?: with `+quoted+`)?$`, func(by, query string) { s.ship(s.as(by), query, s.records) })
	sc.Step(`^`+quoted+` ships them again in gzip$`, func(by string) { s.ship(s.as(by), "", s.packed(s.records)) })
	sc.Step(`^`+quoted+` ships them again without waiting$`, s.shipWithoutWaiting)
	sc.Step(`^`+quoted+` ships a gzip file that is cut short$`, func(by string) {
		whole := s.packed([]byte(strings.Join(numbered(`{"n": %d}`, 1000), "\n")))
		s.ship(s.as(by), "", whole[:len(whole)/2])
	})
	sc.Step(`^`+quoted+` ships (\d+) records of (\d+) KB that each run `+quoted+`, without waiting$`, func(by string, count, size int, command string) {
		s.records = nil
		for n := range count {
			s.records = fmt.Appendf(s.records, `{"Channel": "Security", "EventID": 4688, "n": %d, "CommandLine": %q, "Padding": %q}`+"\n",
				n, command, strings.Repeat("pad ", size*250))
		}
		s.shipWithoutWaiting(by)
		s.must(s.last.Decode(http.StatusAccepted, nil))
	})
	sc.Step(`^`+quoted+` puts to work a rule for `+quoted+` in the command lines of `+quoted+`$`, func(by, word, product string) {
		request := ruleRequest("yaml", word+" is run", fmt.Sprintf(commandLineRule, word, product))
		request["severity"] = "high"
		rule := s.call(s.as(by), http.MethodPost, rulesPath, request, http.StatusCreated)
		s.call(s.as(by), http.MethodPost, rulePath(rule)+"/promote", nil, http.StatusOK)
	})
}

func (s *logBatchSteps) checking(sc scenarioContext) {
	sc.Step(`^the batch has `+quoted+`$`, func(fields string) {
		for _, field := range split(fields) {
			path, want, _ := strings.Cut(field, " ")
			s.expect(s.batch, path, want)
		}
	})
	sc.Step(`^it is the same batch, (as a repeat|with a new job)$`, func(how string) {
		repeat := how == "as a repeat"
		s.expect(s.batch, "batch_id", s.earlier.text("batch_id"), "repeat", repeat)
		s.require(repeat == (s.job == s.earlier.text("job_id")), "%s followed %s", s.batch, s.earlier)
	})
	sc.Step(`^`+quoted+` sees the batch (running|completed|cancelled)$`, func(by, status string) {
		s.eventually("the batch's end", func() bool {
			s.batch = s.get(s.as(by), s.path())
			return status == "running" || s.batch.text("status") != "running"
		})
		s.expect(s.batch, "status", status)
	})
	sc.Step(`^`+quoted+` lists (\d+) batch(?:es)?, this one first$`, func(by string, count int) {
		s.expect(s.get(s.as(by), "/logs"), "total", count, "items.0", s.get(s.as(by), s.path()).raw)
	})
	sc.Step(`^`+quoted+` finds that the batch raised:$`, s.findsRaised)
	sc.Step(`^the alert for `+quoted+` spans `+quoted+` to `+quoted+`, with (\d+) examples$`, func(text, first, last string, examples int) {
		alert := where(s.raised, "value", text)[0]
		s.expect(alert, "first_seen", first, "last_seen", last, "retroactive", false)
		s.require(len(alert.at("examples").list()) == examples, "the alert is %s", alert)
	})
	sc.Step(`^the metrics count matched logs$`, func() {
		s.addKey("scraper", "default", object{"scopes": []string{"metrics"}})
		s.act(s.as("scraper"), http.MethodGet, "/metrics", nil)
		for _, name := range []string{`custody_log_records_total{outcome="read"} `, `custody_log_matches_total{kind="rule"} `} {
			_, count, found := strings.Cut(string(s.last.Body), name)
			s.require(found && !strings.HasPrefix(count, "0\n"), "%s is not counted", name)
		}
	})
}

func (s *logBatchSteps) path() string { return "/logs/" + s.batch.text("batch_id") }

func (s *logBatchSteps) ship(by *caller, query string, body []byte) {
	if answer := s.act(by, http.MethodPost, "/logs?"+query, body); !s.ignored {
		s.earlier, s.batch, s.job = s.batch, answer, answer.text("job_id")
		s.require(s.last.Header.Get("Location") == s.path(), "the headers are %v", s.last.Header)
	}
}

func (s *logBatchSteps) shipWithoutWaiting(by string) {
	s.ship(s.as(by).with("Prefer", "respond-async"), "", s.records)
}

func (s *logBatchSteps) packed(text []byte) []byte {
	var packed bytes.Buffer
	to, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	_, err := to.Write(text)
	s.must(err)
	s.must(to.Close())
	return packed.Bytes()
}

// findsRaised compares the batch's alerts, which are also all that the tenant has, in the table's columns.
func (s *logBatchSteps) findsRaised(by string, table *godog.Table) {
	s.raised = nil
	var got, want []string
	for _, id := range s.batch.at("alert_ids").list() {
		alert, cells := s.get(s.as(by), "/api/alerts/"+id.String()), map[string]string{}
		for _, heading := range table.Rows[0].Cells {
			cells[heading.Value] = alert.text(heading.Value)
		}
		s.raised, got = append(s.raised, alert), append(got, fmt.Sprint(cells))
	}
	for _, row := range rows(table) {
		want = append(want, fmt.Sprint(row))
	}
	s.expectSet("the alerts", got, want)
	s.expect(s.get(s.as(by), "/api/alerts"), "total", len(want))
}
