package features

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

func (w *world) StepsStreams(sc scenarioContext) {
	var lastID string
	open := func(by, after string) *stream { return w.follow(w.as(by), w.jobPath()+"/stream", after) }

	sc.Step(`^`+quoted+` starts a build from `+quoted+`$`, func(by, seed string) { w.startBuild(by, "auto", seed) })
	sc.Step(`^`+quoted+` starts a build from (\d+) domains with (\d+) indicators each$`, func(by string, count, each int) {
		domains, objects := make([]string, count), []object{}
		for i := range domains {
			domains[i] = fmt.Sprintf("bad-%d.example", i)
			for range each {
				objects = append(objects, indicator("pattern", "[domain-name:value = '"+domains[i]+"']"))
			}
		}
		w.call(w.as(by), http.MethodPost, "/ingest", objects, http.StatusOK)
		w.startBuild(by, "auto", domains...)
	})
	sc.Step(`^`+quoted+` hears an error that says `+quoted+`, and then one done that says failed$`, func(by, cause string) {
		heard := open(by, "").rest()
		w.require(len(heard) == 2 && strings.Contains(heard[0].data.text("error"), cause), "heard %v", heard)
		w.expect(heard[0].data, "type", "error")
		w.expect(heard[1].data, "type", "done", "status", "failed", "error", heard[0].data.text("error"), "result", nil)
	})
	sc.Step(`^`+quoted+` opens (\d+) streams of the job and reads none$`, func(by string, count int) {
		for range count {
			open(by, "")
		}
	})
	sc.Step(`^`+quoted+` hears the first links being made$`, func(by string) {
		lastID = open(by, "").until(func(data value) bool { return strings.HasPrefix(data.text("message"), "linked") }).id
	})
	sc.Step(`^`+quoted+` reconnects, and hears the rest with one done that says success$`, func(by string) {
		heard := open(by, lastID).rest()
		done := slices.IndexFunc(heard, func(m message) bool { return m.data.text("type") == "done" })
		w.require(done > 0 && done == len(heard)-1 && heard[0].id != lastID, "heard %v", heard)
		w.expect(heard[done].data, "status", "success")
		claims := w.events(w.as("admin"), "subject", w.job, "type", "job.claimed")
		w.require(len(claims) == 2, "the job was claimed %d times, so the kill did not cut it short", len(claims))
	})
	sc.Step(`^the history links each of the (\d+) indicators once$`, func(count int) {
		linked := column(w.events(w.as("admin"), "subject", w.investigation.id, "type", "correlation.linked"), "data.object_id")
		slices.Sort(linked)
		w.require(len(linked) == count && len(slices.Compact(linked)) == count, "there are %d links", len(linked))
	})
	sc.Step(`^`+quoted+` hears a comment, and no message$`, func(by string) {
		s, start := open(by, ""), time.Now()
		w.require(s.lines.Scan() && strings.HasPrefix(s.lines.Text(), ":"), "heard %q", s.lines.Text())
		w.require(time.Since(start) < 20*time.Second, "it took %s", time.Since(start))
	})
}
