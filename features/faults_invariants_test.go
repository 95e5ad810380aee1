package features

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

// onlyOnce names, for each type of event that work produces, the fields in which no two of them may agree.
// A field is of the event's data, but for "stream".
var onlyOnce = map[string][]string{
	"job.ended.v1":                  {"job_id"},
	"ingest.requested.v1":           {"ingest_id"},
	"ingest.decided.v1":             {"ingest_id", "index"},
	"ingest.match_requested.v1":     {"ingest_id"},
	"logs.segment_matched.v1":       {"batch_id", "segment"},
	"sample.accepted.v1":            {"analysis_id"},
	"analysis.opened.v1":            {"analysis_id"},
	"analysis.started.v1":           {"analysis_id"},
	"analysis.unpacked.v1":          {"analysis_id"},
	"analysis.static_done.v1":       {"analysis_id"},
	"analysis.detonation_done.v1":   {"analysis_id"},
	"analysis.completed.v1":         {"analysis_id"},
	"correlation.linked.v1":         {"investigation_id", "object_id", "node_id"},
	"report.drafted.v1":             {"report_id"},
	"report.published.v1":           {"report_id"},
	"rule.promoted.v1":              {"rule_id", "version"},
	"rule.hit.v1":                   {"rule_id", "ingest_id"},
	"run.started.v1":                {"run_id"},
	"run.step_started.v1":           {"run_id", "step"},
	"run.step_finished.v1":          {"run_id", "step"},
	"run.ended.v1":                  {"run_id"},
	"engagement.step_authorized.v1": {"run_id", "technique_id"},
	"user.created.v1":               {"user_id"},
	"key.revoked.v1":                {"key_id"},
	"ingest.alerts_requested.v1":    {"ingest_id"},
	"source.poll_fetched.v1":        {"job_id"},
	"source.poll_succeeded.v1":      {"job_id"},
	"source.poll_failed.v1":         {"job_id"},
	"retraction.made.v1":            {"retraction_id"},
	"retraction.applied.v1":         {"stream", "first"},
	"retraction.undone.v1":          {"retraction_id"},
	"logs.received.v1":              {"stream"},
	"lookback.requested.v1":         {"job_id"},
	"alert.opened.v1":               {"alert_id"},
	"rule.created.v1":               {"rule_id"},
	"rule.updated.v1":               {"rule_id", "version"},
	"erasure.made.v1":               {"hashes"},
}

// nothingTwice also holds that no job failed, but the poll of a missing file: a fault of the stores is never the job's own.
func (w *world) nothingTwice(log []value) {
	done := map[string]bool{}
	for _, event := range log {
		kind := event.text("type")
		w.require(kind != "job.errored.v1" || event.text("data.error") == feedMissing, "a job failed: %s", event)
		if onlyOnce[kind] == nil {
			continue
		}
		deed := kind
		for _, field := range onlyOnce[kind] {
			if field != "stream" {
				field = "data." + field
			}
			w.require(event.at(field).raw != nil, "%s is missing from %s", field, event)
			deed += " " + event.text(field)
		}
		w.require(!done[deed], "done twice: %s", deed)
		done[deed] = true
	}
}

// openJobs are those that the events name and do not end.
func openJobs(log []value) []string {
	open := map[string]bool{}
	for _, event := range log {
		switch data := event.at("data"); {
		case event.text("type") == "job.ended.v1":
			delete(open, data.text("job_id"))
		case event.text("type") == "run.queued.v1":
			open[data.text("run_id")] = true
		case data.has("job_id"):
			open[data.text("job_id")] = true
		}
	}
	return slices.Collect(maps.Keys(open))
}

// soundLog holds the whole installation to the invariants, by its pack, which must still have all that the lanes ever read.
func (w *world) soundLog(lanes []*lane) {
	w.expect(w.get(w.as("nobody"), "/readyz"), "status", "ready")
	audit, admin := &auditSteps{world: w}, w.as("admin")
	key, checkpoint := audit.body(admin, auditKey), audit.body(admin, auditCheckpoint)
	pack := w.replayExport(admin)
	said, err := audit.verify(pack, key, checkpoint)
	w.must(err)
	w.require(strings.HasPrefix(said, "OK"), "the verifier said:\n%s", said)

	var log []value
	packed := map[string]bool{}
	for line := range bytes.Lines(audit.unzipped(pack)["events.jsonl"]) {
		event, err := parse(line)
		w.must(err)
		w.require(!packed[event.text("id")], "the pack repeats %s", event)
		log, packed[event.text("id")] = append(log, event), true
	}
	w.nothingTwice(log)
	w.expectList("jobs without an end", openJobs(log), nil)
	for _, l := range lanes {
		for _, id := range l.seen {
			w.require(packed[id], "the event %s was read once, and is not in the pack", id)
		}
	}
	w.t.Logf("the pack verifies: %d events, %d jobs, %d claims", len(log), len(where(log, "type", "job.ended.v1")), len(where(log, "type", "job.claimed.v1")))
}
