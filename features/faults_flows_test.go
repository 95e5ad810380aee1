package features

import (
	"bytes"
	"net/http"
	"slices"
)

// emulationFlow is for the default tenant, and throws the kill switch of the whole installation.
const emulationFlow = "emulation"

// flows each check their own outcome, and leave nothing that would change that of the next.
var flows = map[string]func(*errand){
	"ingest": (*errand).ingest, "sample": (*errand).sample, "notebook": (*errand).notebook, "graph": (*errand).graph,
	"report": (*errand).report, "rule": (*errand).rule, "access": (*errand).access, emulationFlow: (*errand).emulate,
	"poll": (*errand).poll, "retraction": (*errand).retraction, "allowlist": (*errand).allowlist, "rule set": (*errand).ruleSet,
	"log batch": (*errand).logBatch, "look back": (*errand).lookBack, "alert": (*errand).alert, "delivery": (*errand).delivery,
	"erasure": (*errand).erasure,
}

func (e *errand) open() (id string) {
	return e.post("investigation.created.v1", investigations, object{"title": unique("Nightjar"), "description": ""}).text("id")
}

// send needs no key, since the same bytes are one ingest however often they come.
func (e *errand) send(query string, objects ...object) (receipt value) {
	receipt = e.answered(http.StatusOK, http.MethodPost, "/ingest"+query, bundleOf(objects...).body)
	e.acknowledged.Add(1)
	e.expect(receipt, "status", "completed", "received", len(objects), "rejected", 0)
	return receipt
}

// result waits for the job that an answer names.
func (e *errand) result(started value) value {
	return e.caused(1, "job.ended.v1", "job_id", started.text("job_id"), "status", "success")[0].at("data.result")
}

func (e *errand) ingest() {
	const threeChunks = 1001
	id := e.open()
	e.expect(e.send("?investigation_id="+id, indicators(threeChunks)...), "filed", threeChunks)
	e.caused(threeChunks, "ingest.decided.v1")
	e.expect(e.read(investigations+"/"+id+"/evidence?page_size=1"), "total", threeChunks)
}

func (e *errand) submit(fields formFields) value {
	body, contentType := e.encodeForm(fields)
	return e.writeAs(e.by.with("Content-Type", contentType), "sample.accepted.v1", http.MethodPost, "/submit", body)
}

func (e *errand) sample() {
	const members = 2
	id := e.open()
	files := map[string]string{}
	for range members {
		files[unique("member")] = unique("a harmless line of text")
	}
	upload := e.submit(formFields{"investigation_id": id, "file": string(e.zipOf(files))})
	e.writes["sample.accepted.v1"] += members

	e.caused(members, "sample.accepted.v1", "parent_id", upload.text("analysis_id"))
	e.caused(1+members, "ingest.requested.v1")
	for _, completed := range e.caused(1+members, "analysis.completed.v1") {
		e.expect(e.read("/analyses/"+completed.text("data.analysis_id")), "status", "completed")
	}
	e.caused(0, "ingest.decided.v1", "outcome", "unfiled")
	e.require(e.read(investigations+"/"+id+"/evidence").number("total") > members, "the results were not filed")
}

func (e *errand) notebook() {
	path, title, note := investigations+"/"+e.open(), unique("Heron"), unique("note")
	e.write("investigation.updated.v1", http.MethodPatch, path, object{"title": title})
	e.post("note.added.v1", path+"/notes", object{"content": note})
	hypothesis := e.post("hypothesis.added.v1", path+"/hypotheses", object{"title": "A lure"})
	e.write("hypothesis.updated.v1", http.MethodPatch, path+"/hypotheses/"+hypothesis.text("id"), object{"status": "supported"})
	e.expect(e.read(path), "title", title)
	notes := e.read(path).at("notes")
	e.require(bytes.Contains(encode(notes.raw), []byte(note)), "the notes are %s", notes)
}

func (e *errand) graph() {
	domain := unique("host") + ".example"
	sign, campaign, actor := ruleSighting(domain), dated("campaign", "name", "Nightjar"), dated("threat-actor", "name", "Heron")
	relate := func(from object, how string, to object) object {
		return dated("relationship", "relationship_type", how, "source_ref", idOf(from), "target_ref", idOf(to))
	}
	e.send("", sign, campaign, actor, relate(sign, "indicates", campaign), relate(campaign, "attributed-to", actor))
	built := e.post("investigation.seeded.v1", "/api/investigations/build", object{"seeds": []object{{"type": "auto", "value": domain}}})
	e.result(built)
	path := "/api/investigations/" + built.text("investigation_id")
	e.result(e.post("graph.expand_requested.v1", path+"/nodes/"+idOf(campaign)+"/expand", nil))
	e.result(e.post("graph.materialize_requested.v1", path+"/materialize", nil))
	nodes := e.read(path + "/graph").at("nodes").list()
	for _, o := range []object{sign, campaign, actor} {
		e.require(len(where(nodes, "id", idOf(o))) == 1, "%s is not once among the nodes %s", idOf(o), nodes)
	}
	e.require(len(where(where(e.log, "type", "ingest.requested.v1"), "data.investigation_id", built.text("investigation_id"))) > 0, "the graph was not written")
}

func (e *errand) report() {
	id, summary := e.open(), unique("summary")
	e.send("?investigation_id="+id, indicator())
	drafted := e.result(e.post("report.requested.v1", investigations+"/"+id+"/report-draft", object{"report_type": "tactical", "tlp": "amber"}))
	path := reportsPath + "/" + drafted.text("report_id")
	e.write("report.edited.v1", http.MethodPatch, path, object{"executive_summary": summary})
	e.post("report.published.v1", path+"/publish", nil)
	published := e.read(path)
	e.expect(published, "status", "published")
	e.require(bytes.Contains(encode(published.raw), []byte(summary)), "the edit is missing from %.900s", published)
}

func (e *errand) rule() {
	domain := unique("host") + ".example"
	created := e.post("rule.created.v1", rulesPath, ruleRequest("yaml", unique("rule"), ruleLookingFor("yaml", domain)))
	id := created.text("id")
	e.post("rule.promoted.v1", rulesPath+"/"+id+"/promote", nil)
	receipt := e.send("", ruleSighting(domain))
	e.caused(1, "rule.hit.v1", "rule_id", id, "ingest_id", receipt.text("ingest_id"))
	since := object{"since": where(e.log, "type", "rule.created.v1")[0].text("time")}
	e.expect(e.result(e.post("rule.hunt_requested.v1", rulesPath+"/"+id+"/hunt", since)), "hit_count", 1)
	e.write("rule.deleted.v1", http.MethodDelete, rulesPath+"/"+id, nil)
}

func (e *errand) access() {
	name := unique("user")
	e.post("user.created.v1", users, object{"username": name, "password": unique("password"), "role": "analyst"})
	user := e.caused(1, "user.created.v1", "username", name)[0].text("data.user_id")
	e.expect(e.write("user.access_changed.v1", http.MethodPatch, users+"/"+user, object{"role": "viewer"}), "role", "viewer")

	newKey := func() value {
		return e.post("key.created.v1", keys, object{"name": unique("key"), "scopes": []string{"ingest"}})
	}
	revoke := func(key value) { e.write("key.revoked.v1", http.MethodDelete, keys+"/"+key.text("key_id"), nil) }
	key := newKey()
	for ; key.text("key") == ""; key = newKey() { // the secret was in an answer that was lost
		revoke(key)
	}
	answers := func(status int) {
		holder := &caller{Client: e.nodes[0].Client().WithKey(key.text("key"))}
		answer, _ := e.insist(holder, http.MethodGet, "/ingest/"+user, nil)
		e.must(answer.Decode(status, nil))
	}
	answers(http.StatusNotFound)
	revoke(key)
	answers(http.StatusUnauthorized)
}

// emulate takes one run with a gated step to its end, and kills another.
func (e *errand) emulate() {
	e.post("engagement.authorized.v1", engagementAuthorize, object{"operator": "night shift", "duration_minutes": 30})
	scenario := e.post("scenario.created.v1", redTeamAPI+"/scenarios", object{"name": unique("scenario"), "technique_ids": []string{"T1140", "T1033"}})
	start := func() string {
		return e.post("run.queued.v1", redTeamAPI+"/scenarios/"+scenario.text("scenario_id")+"/run", object{"async": true}).text("run_id")
	}
	whole := start()
	e.caused(1, "engagement.step_authorized.v1", "run_id", whole)
	e.caused(2, "run.step_finished.v1", "run_id", whole)
	e.expect(e.read(redTeamAPI+"/runs/"+whole), "status", "completed")

	raced := start()
	// The switch ignores keys: it acts, and is recorded, each time that it is thrown.
	e.answered(http.StatusOK, http.MethodPost, engagementKill, object{"operator": "night shift", "reason": "a test"})
	status := e.read(redTeamAPI + "/runs/" + raced).text("status")
	e.require(status == "killed" || status == "completed", "after the kill, the run is %s", status)
	e.expect(e.read(engagementStatus), "kill_switch_active", true, "token_active", false)
	e.settle()
	kinds := column(e.log, "type")
	e.require(!slices.Contains(kinds[slices.Index(kinds, "engagement.killed.v1"):], "run.step_started.v1"), "a step started after the kill: %s", kinds)
	e.write("engagement.lifted.v1", http.MethodDelete, engagementKill, nil)
}
