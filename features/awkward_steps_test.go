package features

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/custody/custody/internal/storage/postgres/pgtest"
	"github.com/custody/custody/internal/testkit/harness"
)

func (w *world) StepsAwkward(sc scenarioContext) {
	const id = "indicator--0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d"
	var (
		receipt     value
		count, size int
		server      *harness.Server
		admin       caller
	)
	sc.Step(`^a workspace of (\d+) objects of (\d+) MiB each, on a server that has just started$`, func(objects, mib int) {
		database, drop, err := pgtest.NewDatabase()
		w.must(err)
		server = &harness.Server{Binary: w.server.Binary, Data: w.tempDir(), PostgresURL: database, Env: []string{"GOGC=50"}}
		w.later(func() error { defer drop(); return retire(server) })
		w.must(server.Start(w.ctx))
		admin.Client, err = server.Admin(w.ctx)
		w.must(err)
		count, size = objects, mib<<20
		for n := range count {
			artifact := object{"type": "artifact", "id": fmt.Sprint("artifact--", n), "payload_bin": strings.Repeat("A", size)}
			w.call(&admin, http.MethodPost, "/ingest", artifact, http.StatusOK)
		}
		w.must(server.Restart(w.ctx))
	})
	sc.Step(`^listing it gives every object whole, and raises the server's memory by less than their size$`, func() {
		before, err := server.PeakRSS()
		w.must(err)
		items := w.all(&admin, "/api/objects")
		w.require(len(items) == count, "%d objects", len(items))
		for _, item := range items {
			w.require(len(item.text("object.payload_bin")) == size, "%s was cut", item.text("object.id"))
		}
		after, err := server.PeakRSS()
		w.must(err)
		w.require(after-before < int64(count*size), "memory rose by %d MiB", (after-before)>>20)
	})
	sc.Step(`^`+quoted+` delivers an indicator to an investigation of her own$`, func(by string) {
		opened := w.call(w.as(by), http.MethodPost, "/api/analysis/investigations", object{"title": "Private"}, http.StatusCreated)
		receipt = w.call(w.as(by), http.MethodPost, "/ingest?investigation_id="+opened.text("id"), object{"type": "indicator", "id": id}, http.StatusOK)
		w.expect(receipt.at("objects").list()[0], "investigation_id", opened.text("id"))
	})
	sc.Step(`^`+quoted+` sees it filed in the receipt, but not where$`, func(by string) {
		entry := w.get(w.as(by), "/ingest/"+receipt.text("ingest_id")).at("objects").list()[0]
		w.expect(entry, "outcome", "filed", "investigation_id", nil, "link_type", nil)
	})
	sc.Step(`^`+quoted+` finds it by its id in capitals between spaces$`, func(by string) {
		w.expect(w.get(w.as(by), "/api/objects/"+url.PathEscape(" "+strings.ToUpper(id)+" ")), "object.id", id)
	})
	sc.Step(`^`+quoted+` sends a list that holds a bundle$`, func(by string) {
		receipt = w.call(w.as(by), http.MethodPost, "/ingest", []object{{"type": "bundle", "id": "bundle--1", "objects": []object{}}}, http.StatusOK)
	})
	sc.Step(`^`+quoted+` sends nothing, then an unmarked tool, then a red version of it$`, func(by string) {
		tool := dated("tool")
		w.call(w.as(by), http.MethodPost, "/ingest", []object{}, http.StatusOK)
		w.call(w.as(by), http.MethodPost, "/ingest", tool, http.StatusOK)
		tool["modified"], tool["labels"] = "2025-01-01T00:00:00Z", []string{"tlp:red"}
		w.call(w.as(by), http.MethodPost, "/ingest", tool, http.StatusOK)
	})
	sc.Step(`^a hunt by `+quoted+` for what is at most green scans (\d+) ingests and hits (\d+)$`, func(by string, scanned, hits int) {
		rule := w.call(w.as(by), http.MethodPost, "/api/rules", object{"name": "Green", "engine": "yaml", "body": "conditions: tlp_at_most(green)"}, http.StatusCreated)
		started := w.call(w.as(by), http.MethodPost, "/api/rules/"+rule.text("id")+"/hunt", nil, http.StatusAccepted)
		heard := w.hearSuccess(w.as(by), started.text("job_id"))
		w.expect(heard[len(heard)-1].data, "result.ingests_scanned", scanned, "result.hit_count", hits)
	})
	sc.Step(`^the receipt warns that the bundle was not unpacked$`, func() {
		w.expect(receipt.at("objects").list()[0].at("warnings").list()[0], "code", "nested_bundle")
	})
}
