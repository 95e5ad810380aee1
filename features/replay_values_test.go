package features

import (
	"fmt"
	"net/http"
)

// replayValueVariants are queries that the first release ignores or lacks.
var replayValueVariants = map[string][]string{
	"/api/objects":                 {"?live=true", "?live=false", "?tag=ours", "?q=ours"},
	"/api/objects/{id}/neighbours": {"?type=campaign"},
	"/api/objects/{id}/coverage":   {"?format=navigator"},
	"/api/lookup":                  {"?value=host-0.example", "?value=www.host-1.example", "?value=http://host-2.example/1"},
	"/api/blocklist":               {"?kind=domain", "?kind=url&format=csv", "?kind=ip&format=rpz&tlp=green"},
	"/api/overview":                {"?since=2024-01-01", "?since=2999-01-01"},
	"/api/retractions":             {"?undone=true"},
	"/api/search":                  {"?q=host-1.example", "?q=samples", "?q=ours"},
}

// valueDoings succeed in this order after the doings. The first release has none of them.
func (r *replayWorker) valueDoings() []func() {
	return []func(){r.allow, r.tag, r.writeByHand, r.cover, r.revoke}
}

func (r *replayWorker) allow() {
	r.keep("allowed", r.post(allowlistPath, object{"values": []string{r.domain()}, "reason": r.word(), "expires_at": "2999-01-01T00:00:00Z"}), "id")
	list := object{"name": r.word(), "type": "cidr", "list": []string{fmt.Sprintf("192.0.2.%d/30", 4*r.dice.IntN(8))}}
	r.keep("allowed", r.post(allowlistPath+"/import?reason=imported", list), "id")
}

func (r *replayWorker) disallow() { r.do(http.MethodDelete, allowlistPath+"/"+r.some("allowed"), nil) }

func (r *replayWorker) tag() {
	r.do(http.MethodPut, objectPath(r.some("object"))+"/tags", object{"tags": []string{r.oneOf("ours", "theirs"), r.word()}})
}

func (r *replayWorker) writeByHand() {
	pattern := fmt.Sprintf("[url:value = 'http://%s/%d']", r.domain(), r.dice.IntN(3))
	written := r.post("/api/objects", object{"type": "indicator", "name": r.word(), "pattern": pattern})
	r.post("/api/objects?investigation_id="+r.some("investigation"), object{
		"type": "relationship", "relationship_type": "indicates", "source_ref": written.text("object.id"), "target_ref": r.some("campaign"),
	})
	r.keep("object", written, "object.id")
}

func (r *replayWorker) cover() {
	r.keep("rule", r.post(rulesPath, ruleCovering(r.word(), r.technique())), "id")
	r.post(rulesPath+"/"+r.made["rule"][len(r.made["rule"])-1]+"/promote", nil)
}

// revoke sends a version that may be older than the current one.
func (r *replayWorker) revoke() {
	version := r.sign("revoked", true)
	version["id"], version["modified"] = r.some("object"), fmt.Sprintf("2024-%02d-03T00:00:00.000Z", 1+r.dice.IntN(12))
	r.keep("ingest", r.doAs(r.feed, http.MethodPost, "/ingest", version), "ingest_id")
}
