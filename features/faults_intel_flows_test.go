package features

import (
	"fmt"
	"net/http"
	"strings"
)

// feedMissing is the one error with which a flow's job may fail.
const feedMissing = "the server answered 404 Not Found"

func (e *errand) lookUp(text string) value { return e.read("/api/lookup?value=" + text).at("items.0") }

// poll takes two editions of a list, and then finds the file missing.
func (e *errand) poll() {
	domain := unique("feed") + ".example"
	publish := func(hosts ...string) (url string) {
		return e.feeds().SetFile("/list.txt", []byte(strings.Join(hosts, "."+domain+"\n")+"."+domain))
	}
	source := e.post("source.created.v1", sourcesPath, object{"name": domain, "kind": "list", "url": publish("a", "b", "c")})
	path := sourcesPath + "/" + source.text("id")
	poll := func() value { return e.post("source.poll_requested.v1", path+"/poll", nil) }

	e.expect(e.result(poll()), "added", 3, "unchanged", 0, "withdrawn", 0)
	publish("b", "c", "d")
	e.expect(e.result(poll()), "added", 1, "unchanged", 2, "withdrawn", 1)
	e.feeds().SetFile("/list.txt", nil)
	e.caused(1, "job.ended.v1", "job_id", poll().text("job_id"), "status", "failed")

	e.caused(2, "source.poll_succeeded.v1")
	e.caused(2, "ingest.requested.v1")
	e.caused(1, "ingest.withdrawn.v1")
	e.caused(1, "source.failing.v1")
	e.expect(e.read(path), "live_values", 3, "failures", 1, "last_error", feedMissing)
	e.expect(e.lookUp("a."+domain), "live", false)
	e.expect(e.lookUp("d."+domain), "live", true)
	e.write("source.deleted.v1", http.MethodDelete, path, nil)
}

func (e *errand) retraction() {
	const twoSteps = 501
	count := func() float64 { return e.read("/api/objects?page_size=1").number("total") }
	before := count()
	receipt := e.send("", indicators(twoSteps)...)

	made := e.post("retraction.made.v1", retractionsPath, object{"ingest_id": receipt.text("ingest_id"), "reason": "Sent by mistake"})
	e.expect(made, "status", "applied", "objects_retracted", twoSteps)
	e.appliedToEach(1)
	e.require(count() == before, "%v objects outlast their retraction", count()-before)

	path := retractionsPath + "/" + made.text("id")
	e.write("retraction.undone.v1", http.MethodDelete, path, nil)
	e.appliedToEach(2)
	e.expect(e.read(path), "status", "undone")
	e.require(count() == before+twoSteps, "the undoing gave back %v objects", count()-before)
}

// appliedToEach checks in how many steps each object has been. Where the steps are cut depends on what else is in the log.
func (e *errand) appliedToEach(times int) {
	e.settle()
	steps := where(e.log, "type", "retraction.applied.v1")
	for _, decided := range where(e.log, "type", "ingest.decided.v1") {
		count, at := 0, decided.number("sequence")
		for _, step := range steps {
			if step.number("data.first") <= at && at <= step.number("data.last") {
				count++
			}
		}
		e.require(count == times, "event %v is in %d steps, not %d: %s", at, count, times, column(steps, "data"))
	}
	e.require(len(steps) >= 2*times, "there are only %d steps", len(steps))
}

// allowlist imports more values than an event lists, so that they go to a blob.
func (e *errand) allowlist() {
	domain := unique("ours") + ".example"
	hosts := make([]string, 150)
	for i := range hosts {
		hosts[i] = fmt.Sprintf("host-%d.%s", i, domain)
	}
	last := hosts[len(hosts)-1]
	entry := e.post("allowlist.added.v1", allowlistPath+"/import", object{"name": "Ours", "type": "hostname", "list": hosts})
	e.expect(e.read(allowlistPath), "total", 1, "items.0.id", entry.text("id"), "items.0.count", len(hosts))
	e.expect(e.lookUp(last), "allowed", true)
	e.write("allowlist.removed.v1", http.MethodDelete, allowlistPath+"/"+entry.text("id"), nil)
	e.expect(e.lookUp(last), "allowed", false)
}

// ruleSet imports two rules and a broken file, and then the same with one rule changed.
func (e *errand) ruleSet() {
	one, other := unique("tool"), unique("tool")
	files := map[string]string{
		one + ".yml":   sigmaFile("", one, "low"),
		other + ".yml": sigmaFile("", other, "low"),
		"broken.yml":   strings.Replace(sigmaFile("", "broken", "low"), "condition: selection", "condition: absent", 1),
	}
	load := func() value {
		return e.result(e.post("rule_set.import_requested.v1", ruleImportPath+"?promote=true", e.zipOf(files)))
	}
	e.expect(load(), "created", 2, "updated", 0, "unchanged", 0, "failed", 1, "promoted", 2)
	files[one+".yml"] = sigmaFile("", one, "high")
	e.expect(load(), "created", 0, "updated", 1, "unchanged", 1, "failed", 1, "promoted", 1)

	e.caused(1, "rule.updated.v1")
	e.caused(3, "rule.promoted.v1")
	for _, created := range e.caused(2, "rule.created.v1") {
		e.write("rule.deleted.v1", http.MethodDelete, rulesPath+"/"+created.text("data.rule_id"), nil)
	}
}
