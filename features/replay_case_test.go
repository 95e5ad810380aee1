package features

import (
	"fmt"
	"net/http"
)

// caseVariants are queries that earlier releases ignore, and so answer otherwise.
func (r *replayWorker) caseVariants() map[string][]string {
	assigned := "?assignee_id=" + r.get(r.by, me).text("user_id") // in a replay, "me" is someone else
	return map[string][]string{
		investigations:                    {assigned, "?severity=high", "?tag=URGENT", "?due_before=2030-01-15", "?q=heron"},
		investigations + "/{id}":          {"?notes=1"},
		investigations + "/{id}/evidence": {"?rejected=true", "?q=heron"},
	}
}

func (r *replayWorker) manageCase() {
	path, self := r.inInvestigation(""), r.get(r.by, me).text("user_id")
	due := func() any { return replayPick[any](r.dice, nil, fmt.Sprintf("2030-01-%02d", 1+r.dice.IntN(28))) }
	someone := func() any { return replayPick[any](r.dice, nil, self, r.some("user")) }
	r.do(http.MethodPatch, path, object{
		"assignee_id": someone(), "severity": r.oneOf("low", "high"), "due_at": due(), "tags": []string{"Urgent", r.word()},
		"resolution": replayPick[any](r.dice, nil, "benign"), "visibility": r.oneOf("members", "team"),
	})
	if task := r.post(path+"/tasks", object{"title": r.word(), "assignee_id": self, "due_at": due()}); task.has("id") {
		r.do(http.MethodPatch, path+"/tasks/"+task.text("id"), object{"done": r.dice.IntN(2) == 0, "assignee_id": someone()})
	}
	r.finished(r.post(path+"/seeds", object{"seeds": []object{{"value": r.domain()}}}))

	// An object of its own, so that no other deed finds its evidence gone.
	doubtful := r.sign()
	r.doAs(r.feed, http.MethodPost, "/ingest", doubtful)
	r.post(path+"/evidence", object{"object_id": idOf(doubtful)})
	r.do(http.MethodDelete, path+"/evidence/"+idOf(doubtful)+"?reason=doubtful", nil)
}
