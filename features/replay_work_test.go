package features

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/google/uuid"
)

// replayWorker does random work as the administrator of one tenant.
type replayWorker struct {
	*world
	by *caller
	// feed is the key that ingests. A receipt shows its sender more than others, so no reader may be the sender.
	feed *caller
	dice *rand.Rand
	// made holds the ids of what was made, deleted or not, by kind. A part of an investigation is kept as its path.
	made map[string][]string
	// strict is set while no refusal is in order. Otherwise work may hit what is deleted, published or killed.
	strict bool
	// variants are queries to record beside those that every release answers.
	variants map[string][]string
}

func replayPick[T any](dice *rand.Rand, among ...T) T { return among[dice.IntN(len(among))] }

func (r *replayWorker) oneOf(among ...string) string { return replayPick(r.dice, among...) }

// some is one of the latest of a kind, so that work piles up on the same things.
func (r *replayWorker) some(kind string) string {
	ids := r.made[kind]
	if ids == nil {
		return uuid.Nil.String()
	}
	return r.oneOf(ids[max(0, len(ids)-3):]...)
}

func (r *replayWorker) word() string {
	return fmt.Sprint(r.oneOf("Heron", "Nightjar", "Żuraw", "wren"), r.dice.IntN(1e9))
}

func (r *replayWorker) domain() string { return fmt.Sprintf("host-%d.example", r.dice.IntN(3)) }

// technique is one that only reads facts about the host.
func (r *replayWorker) technique() string { return r.oneOf("T1033", "T1082", "T1124") }

func (r *replayWorker) do(method, path string, body any) value {
	return r.doAs(r.by, method, path, body)
}

func (r *replayWorker) post(path string, body any) value { return r.do(http.MethodPost, path, body) }

func (r *replayWorker) doAs(by *caller, method, path string, body any) value {
	answer, err := by.Do(r.ctx, method, path, body)
	r.must(err)
	r.require(answer.Status < http.StatusBadRequest || (!r.strict && answer.Status < http.StatusInternalServerError), "%s", answer)
	content, _ := parse(answer.Body)
	r.keep("job", content, "job_id")
	return content
}

func (r *replayWorker) keep(kind string, answer value, field string) {
	if id, found := answer.at(field).raw.(string); found {
		r.made[kind] = append(r.made[kind], id)
	}
}

// finished waits for the job that an answer names, if it names one.
func (r *replayWorker) finished(started value) (job value) {
	if started.has("job_id") {
		r.eventually("a job", func() bool {
			job = r.get(r.by, "/api/jobs/"+started.text("job_id"))
			return job.text("status") != "pending" && job.text("status") != "running"
		})
	}
	return job
}

func (r *replayWorker) inInvestigation(part string) string {
	return investigations + "/" + r.some("investigation") + part
}

// doings are in an order in which each succeeds in a new tenant.
func (r *replayWorker) doings() []func() {
	return []func(){
		r.administer, r.open, r.writeRule, r.ingest, r.revise, r.annotate, r.file, r.report, r.tryRule,
		r.submit, r.submitZip, r.handleSample, r.correlate,
	}
}

// undoings are in an order in which each succeeds after the doings.
func (r *replayWorker) undoings() []func() {
	remove := func(prefix, kind, suffix string) func() {
		return func() { r.do(http.MethodDelete, prefix+r.made[kind][r.dice.IntN(len(r.made[kind]))]+suffix, nil) }
	}
	return []func(){
		func() { r.do(http.MethodPatch, users+"/"+r.some("user"), object{"is_active": false, "role": "viewer"}) },
		remove(keys+"/", "key", ""),
		remove(rulesPath+"/", "rule", ""),
		remove("/analyses/", "quarantined", "/quarantine"),
		remove("", "evidence", ""),
		remove(investigations+"/", "investigation", ""),
	}
}

// controls are for the default tenant alone.
func (r *replayWorker) controls() []func() {
	return []func(){
		func() { r.post(tenants, object{"name": r.word()}) },
		func() {
			r.post(engagementAuthorize, object{"operator": r.word(), "duration_minutes": 60})
			r.do(http.MethodDelete, engagementAuthorize, nil)
		},
		func() { r.post(engagementKill, object{"operator": r.word(), "reason": r.word()}) },
		func() {
			r.do(http.MethodDelete, engagementKill, nil)
			r.post(engagementAuthorize, object{"operator": r.word(), "duration_minutes": 60})
		},
	}
}

func (r *replayWorker) administer() {
	r.keep("user", r.post(users, object{"username": fmt.Sprint("user-", r.dice.Uint32()), "password": unique("password"), "role": "analyst"}), "user_id")
	r.keep("key", r.post(keys, object{"name": r.word(), "scopes": []string{"ingest"}}), "key_id")
	r.post(tokens, object{"name": r.word(), "expires_in_days": 30})
	r.do(http.MethodPut, "/api/prefs/layout", object{"value": object{"pane": r.word()}})
	r.made["preference"] = []string{"layout"}
}

func (r *replayWorker) open() {
	r.keep("investigation", r.post(investigations, object{"title": r.word(), "description": r.word()}), "id")
}

func (r *replayWorker) object(kind string, properties ...any) object {
	var id uuid.UUID
	for i := range id {
		id[i] = byte(r.dice.UintN(256))
	}
	id[6], id[8] = 0x40|id[6]&0x0f, 0x80|id[8]&0x3f // version 4
	return dated(kind, append(properties, "id", kind+"--"+id.String())...)
}

func (r *replayWorker) sign(properties ...any) object {
	return r.object("indicator", append(properties, "name", r.word(), "valid_from", "2024-01-01T00:00:00Z", "pattern_type", "stix",
		"pattern", fmt.Sprintf("[domain-name:value = '%s']", r.domain()), "confidence", r.dice.IntN(101))...)
}

func (r *replayWorker) ingest() {
	marking := r.object("marking-definition", "definition_type", "tlp", "definition", object{"tlp": r.oneOf("white", "green", "amber", "red")})
	stamped := r.sign(r.property("investigation"), r.some("investigation"), r.property("origin"), "external", r.property("link type"), r.oneOf("confirmed", "inferred", "suggested"))
	loose := r.sign("object_marking_refs", []string{idOf(marking)})
	campaign := r.object("campaign", "name", r.word())
	technique := r.object("attack-pattern", "name", r.word(), "external_references", []object{{"source_name": "mitre-attack", "external_id": r.technique()}})
	relate := func(from object, how string, to object) object {
		return r.object("relationship", "relationship_type", how, "source_ref", idOf(from), "target_ref", idOf(to))
	}
	objects := []object{
		marking, stamped, loose, campaign, technique, relate(stamped, "indicates", campaign), relate(loose, "indicates", campaign), relate(campaign, "uses", technique),
		r.sign(r.property("investigation"), "no such investigation"), {"type": "indicator", "name": "rejected for want of an id"},
	}
	r.dice.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	receipt := r.doAs(r.feed, http.MethodPost, "/ingest", bundleOf(objects...).body)
	r.require(!r.strict || (receipt.number("filed") > 0 && receipt.number("rejected") > 0), "the receipt is %s", receipt)
	r.keep("ingest", receipt, "ingest_id")
	r.made["object"] = append(r.made["object"], idOf(stamped), idOf(loose))
	r.made["campaign"] = append(r.made["campaign"], idOf(campaign))
	r.made["loose"] = append(r.made["loose"], idOf(loose))
}

// revise sends a version that may be older than the current one, and sends it twice.
func (r *replayWorker) revise() {
	version := r.sign()
	version["id"], version["modified"] = r.some("object"), fmt.Sprintf("2024-%02d-02T00:00:00.000Z", 1+r.dice.IntN(12))
	for range 2 {
		r.keep("ingest", r.doAs(r.feed, http.MethodPost, "/ingest", version), "ingest_id")
	}
}

func (r *replayWorker) annotate() {
	path := r.inInvestigation("")
	r.do(http.MethodPatch, path, object{"title": r.word(), "description": r.word()})
	r.post(path+"/notes", object{"content": r.word()})
	if hypothesis := r.post(path+"/hypotheses", object{"title": r.word(), "tags": []string{r.word(), r.word()}}); hypothesis.has("id") {
		r.do(http.MethodPatch, path+"/hypotheses/"+hypothesis.text("id"), object{"status": r.oneOf("supported", "refuted"), "stix_confidence": r.dice.IntN(101)})
	}
	r.post(path+"/gap-detection", nil)
}

func (r *replayWorker) file() {
	path, id := r.inInvestigation("/evidence"), r.some("loose")
	r.post(path, object{"object_id": id})
	r.do(http.MethodPatch, path+"/"+id, object{"link_type": r.oneOf("inferred", "suggested")})
	r.made["evidence"] = append(r.made["evidence"], path+"/"+id)
}

func (r *replayWorker) report() {
	r.keep("report", r.finished(r.post(r.inInvestigation("/report-draft"), object{"report_type": "tactical", "tlp": r.oneOf("green", "amber", "red")})), "result.report_id")
	r.do(http.MethodPatch, reportsPath+"/"+r.some("report"), object{"executive_summary": r.word()})
	if r.dice.IntN(2) == 0 {
		r.post(reportsPath+"/"+r.some("report")+"/publish", nil)
	}
}

func (r *replayWorker) correlate() {
	built := r.post("/api/investigations/build", object{"seeds": []object{{"type": "auto", "value": r.domain()}, {"type": "auto", "value": r.technique()}}})
	r.finished(built)
	path := "/api/investigations/" + built.text("investigation_id")
	r.finished(r.post(path+"/nodes/"+r.get(r.by, path+"/graph").text("nodes.0.id")+"/expand", nil))
	r.finished(r.post(path+"/materialize", nil))
	r.keep("investigation", built, "investigation_id")
}

func (r *replayWorker) writeRule() {
	r.keep("rule", r.post(rulesPath, ruleRequest("yaml", r.word(), ruleLookingFor("yaml", r.domain()))), "id")
	path := rulesPath + "/" + r.some("rule")
	r.do(http.MethodPatch, path, object{"body": ruleLookingFor("yaml", r.domain()), "description": r.word()})
	r.post(path+"/promote", nil)
}

func (r *replayWorker) tryRule() {
	r.post(rulesPath+"/"+r.some("rule")+"/test", object{"fixture": object{"type": "bundle", "objects": []object{r.sign()}}})
	r.post(rulesPath+"/"+r.some("rule")+"/hunt", nil)
}

// text is a harmless sample. There are few of them, so that some are duplicates.
func (r *replayWorker) text() []byte {
	return fmt.Appendf(nil, "%s see http://%s/%d\n", strings.Repeat("a harmless line of text\n", 200), r.domain(), r.dice.IntN(3))
}

func (r *replayWorker) upload(name string, content []byte) value {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", name)
	r.must(err)
	_, err = part.Write(content)
	r.must(err)
	r.must(form.Close())
	return r.doAs(r.by.with("Content-Type", form.FormDataContentType()), http.MethodPost, "/submit", body.Bytes())
}

func (r *replayWorker) submit() {
	content := r.text()
	r.keep("analysis", r.upload(r.word(), content), "analysis_id")
	r.upload("duplicate", content)
	lenient := *r
	lenient.strict = false
	r.expect(lenient.upload("empty", nil), "decision", "rejected")
}

func (r *replayWorker) submitZip() {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for range 2 {
		member, err := archive.Create(r.word())
		r.must(err)
		_, err = member.Write(r.text())
		r.must(err)
	}
	r.must(archive.Close())
	r.keep("analysis", r.upload("samples.zip", content.Bytes()), "analysis_id")
}

func (r *replayWorker) handleSample() {
	id := r.some("analysis")
	r.post("/analyses/"+id+"/investigation", object{"investigation_id": r.some("investigation")})
	r.post("/analyses/"+id+"/quarantine", object{"reason": r.word()})
	r.made["quarantined"] = append(r.made["quarantined"], id)
}

// emulate includes a gated technique, which runs or not as the engagement stands.
func (r *replayWorker) emulate() {
	technique := r.technique()
	r.keep("scenario", r.post(redTeamAPI+"/scenarios", object{"name": r.word(), "technique_ids": []string{technique, "T1140"}}), "scenario_id")
	path := redTeamAPI + "/scenarios/" + r.some("scenario")
	r.do(http.MethodPatch, path, object{"description": r.word()})
	r.keep("run", r.post(path+"/run", object{"async": false, "investigation_id": r.some("investigation")}), "run_id")
	if r.dice.IntN(2) == 0 {
		r.post(redTeamAPI+"/runs/"+r.some("run")+"/alerts", object{"technique_id": technique, "source": "siem", "alert_id": r.word()})
	}
}

func (r *replayWorker) probe() {
	r.post(redTeamAPI+"/intel/ingest", nil)
	r.keep("run", r.post(redTeamAPI+"/intel/probe-request", object{"technique_id": r.technique()}), "task_id")
}
