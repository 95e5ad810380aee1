package features

import (
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/custody/custody/internal/storage/blob"
)

// ship needs no key, since the same records are one batch however often they come.
func (e *errand) ship(query string, records []byte) (batch value) {
	batch = e.answered(http.StatusOK, http.MethodPost, "/logs"+query, records)
	e.acknowledged.Add(1)
	e.writes["logs.received.v1"]++
	e.expect(batch, "status", "completed", "skipped", 0)
	return batch
}

// onlyAlert returns the one alert that a filter keeps.
func (e *errand) onlyAlert(filter string) value {
	alerts := e.read(alertsPath + "?" + filter)
	e.expect(alerts, "total", 1)
	return alerts.at("items.0")
}

// erase has the bytes of a batch or an analysis erased, which must then be gone from the disk.
func (e *errand) erase(field, id string) {
	answer := e.post("erasure.made.v1", erasuresPath, object{field: id, "reason": "Sent by mistake"})
	stored := func(hash value) bool {
		paths, err := filepath.Glob(filepath.Join(e.nodes[0].Data, "blobs", blob.Key(hash.String())+"*"))
		e.must(err)
		return len(paths) > 0
	}
	hashes := e.caused(1, "erasure.made.v1", "erasure_id", answer.text("id"))[0].at("data.hashes").list()
	e.expect(answer, "erased", len(hashes))
	e.require(len(hashes) > 0 && !slices.ContainsFunc(hashes, stored), "some of %s outlast their erasure", hashes)
}

// logBatch has a record in each of two segments that meets both an indicator and a rule.
func (e *errand) logBatch() {
	const paddings = 17
	domain, word := unique("host")+".example", unique("tool")
	e.send("", ruleSighting(domain))
	rule := e.post("rule.created.v1", rulesPath, ruleRequest("yaml", word, fmt.Sprintf(commandLineRule, word, "linux")))
	e.post("rule.promoted.v1", rulePath(rule)+"/promote", nil)

	record := fmt.Appendf(nil, `{"CommandLine": %q, "host": %q}`+"\n", word, domain)
	padding := fmt.Appendf(nil, `{"padding": "%s"}`+"\n", strings.Repeat(" ", 1_000_000))
	batch := e.ship("?product=linux&category=process_creation", slices.Concat(record, bytes.Repeat(padding, paddings), record))
	e.expect(batch, "records", paddings+2, "indicator_matches", 2, "rule_matches", 2, "alerts", 2)
	e.caused(2, "logs.segment_matched.v1")
	e.caused(2, "alert.opened.v1")
	e.expect(e.onlyAlert("value="+domain), "count", 2)
	e.expect(e.onlyAlert("rule_id="+rule.text("id")), "count", 2)

	e.write("rule.deleted.v1", http.MethodDelete, rulePath(rule), nil)
	e.erase("batch_id", batch.text("batch_id"))
	e.expect(e.read("/logs/"+batch.text("batch_id")), "erased", true)
}

// lookBack sends the records before their indicator.
func (e *errand) lookBack() {
	domain := unique("host") + ".example"
	batch := e.ship("", fmt.Appendf(nil, `{"query": %q}`+"\n"+`{"query": "www.%[1]s"}`, domain))
	e.expect(batch, "records", 2, "alerts", 0)
	e.send("", ruleSighting(domain))
	e.until("the look back", func() bool { return e.read(alertsPath+"?value="+domain).number("total") > 0 })
	e.caused(1, "alert.opened.v1")
	e.expect(e.onlyAlert("value="+domain), "count", 2, "retroactive", true)
	e.erase("batch_id", batch.text("batch_id"))
}

func sensed(domain string) object {
	return stixObject("domain-name", "value", domain, "x_platform_investigation_origin", "sensor")
}

// alert opens one, adds to it, takes it to a new investigation and closes it.
func (e *errand) alert() {
	domain := unique("host") + ".example"
	e.send("", ruleSighting(domain), sensed(domain))
	e.send("", sensed("www."+domain))
	path := alertsPath + "/" + e.caused(1, "alert.opened.v1", "value", domain)[0].text("data.alert_id")

	opened := e.post("alert.investigated.v1", path+"/investigate", nil).text("investigation_id")
	e.caused(1, "investigation.created.v1")
	const indicatorObservablesAndSighting = 4
	e.expect(e.read(investigations+"/"+opened+"/evidence"), "total", indicatorObservablesAndSighting)
	e.write("alert.updated.v1", http.MethodPatch, path, object{"status": "closed", "resolution": "true_positive"})
	e.expect(e.onlyAlert("value="+domain), "count", 2, "status", "closed", "investigation_id", opened)
}

// delivery tells two alerts to a receiver that fails once.
// A message may come again only from a round whose outcome was lost, and then under the same id.
func (e *errand) delivery() {
	receiver := e.newHook(e.by)
	receiver.answerWith([]string{"500", "200"})
	receiver.id = e.post("webhook.created.v1", webhooksPath, object{"url": receiver.url, "events": []string{"alert.opened"}}).text("id")
	one, other := unique("host")+".example", unique("host")+".example"
	e.send("", ruleSighting(one), sensed(one), ruleSighting(other), sensed(other))
	told := column(e.caused(2, "alert.opened.v1"), "id")
	e.until("the deliveries", func() bool { return e.read(receiver.path()).number("pending") == 0 })
	e.write("webhook.deleted.v1", http.MethodDelete, receiver.path(), nil)

	e.settle()
	rounds := where(e.log, "type", "webhook.attempted.v1")
	lost := len(where(e.log, "type", "webhook.claimed.v1")) - len(rounds)
	var attempts []value
	for _, round := range rounds {
		attempts = append(attempts, round.at("data.attempts").list()...)
	}
	e.expectSet("the deliveries on record", column(where(attempts, "status", "200"), "delivery_id"), told)
	heard := map[string]int{}
	for _, call := range receiver.heard() {
		heard[call.header.Get("webhook-id")]++
	}
	e.require(len(heard) == len(told), "the receiver heard %v of %q", heard, told)
	for _, id := range told {
		recorded := len(where(attempts, "delivery_id", id))
		e.require(recorded <= heard[id] && heard[id] <= recorded+lost,
			"%s came %d times, in %d attempts on record and %d lost rounds", id, heard[id], recorded, lost)
	}
}

func (e *errand) erasure() {
	id := e.submit(formFields{"file": unique("a private line of text")}).text("analysis_id")
	e.caused(1, "analysis.completed.v1")
	e.erase("analysis_id", id)
	e.expect(e.read("/analyses/"+id), "erased", true)
	e.answered(http.StatusGone, http.MethodGet, "/analyses/"+id+"/static", nil)
}
