package features

import (
	"fmt"
	"net/http"
)

// sourceDoings succeed in this order. The first release has none of them.
func (r *replayWorker) sourceDoings() []func() {
	return []func(){r.addFailingSource, r.addPushSource, r.pushEdition, r.pushEdition, r.editSource}
}

// addFailingSource names the server itself, which it is not allowed to call.
func (r *replayWorker) addFailingSource() {
	made := r.post(sourcesPath, object{"name": r.word(), "kind": "list", "url": r.server.URL() + "/healthz"})
	r.finished(r.post(sourcesPath+"/"+made.text("id")+"/poll", nil))
	r.keep("source", made, "id")
}

func (r *replayWorker) addPushSource() {
	made := r.post(sourcesPath, object{"name": r.word(), "kind": "push", "expire_after_days": 30})
	r.keep("source", made, "id")
	r.keep("push source", made, "id")
}

func (r *replayWorker) pushEdition() {
	list := fmt.Appendf(nil, "%s\nlisted-%d.example\nalways.example\never.example\n", r.domain(), r.dice.IntN(3))
	path := "/ingest?format=list&edition=true&source_id=" + r.some("push source")
	r.keep("ingest", r.doAs(r.feed, http.MethodPost, path, list), "ingest_id")
}

func (r *replayWorker) editSource() {
	r.do(http.MethodPatch, sourcesPath+"/"+r.some("source"), object{"name": r.word(), "reliability": r.oneOf("A", "C", "")})
}

func (r *replayWorker) deleteSource() {
	if ids := r.made["source"]; len(ids) > 0 {
		r.do(http.MethodDelete, sourcesPath+"/"+ids[r.dice.IntN(len(ids)-1)], nil) // the newest stays
	}
}
