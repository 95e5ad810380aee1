package features

import (
	"net/http"
	"reflect"
	"slices"
)

type jobSteps struct {
	*world
	stream *stream
	// heard is what the stream has said so far.
	heard []message
}

func (w *world) jobPath() string { return "/api/jobs/" + w.job }

func (w *world) StepsJobs(sc scenarioContext) {
	s := &jobSteps{world: w}
	sc.Step(`^`+quoted+` sees the job (pending|success|failed|cancelled)$`, func(by, status string) {
		job := w.get(w.as(by), w.jobPath())
		w.expect(job, "job_id", w.job, "status", status)
		w.expectFields(job, "progress", "message", "result", "error")
		if status == "success" {
			w.expect(job, "progress", 1, "error", nil)
		}
	})
	sc.Step(`^`+quoted+` lists (\d+) jobs?$`, func(by string, count int) { w.expect(w.get(w.as(by), "/api/jobs"), "total", count) })
	sc.Step(`^`+quoted+` follows the job$`, func(by string) { s.stream = w.follow(w.as(by), w.jobPath()+"/stream", "") })
	sc.Step(`^the job is part done$`, func() {
		s.stream.until(func(data value) bool { return data.text("type") == "progress" && data.number("progress") > 0 })
	})
	sc.Step(`^the follower leaves$`, func() { w.must(s.stream.close()) })
	sc.Step(`^the stream asks not to be buffered$`, func() {
		header := s.stream.header
		w.require(header.Get("Cache-Control") == "no-cache" && header.Get("X-Accel-Buffering") == "no", "the headers are %v", header)
	})
	sc.Step(`^the stream ends with one "done", saying (success|failed|cancelled)$`, s.ends)
	sc.Step(`^its progress rose in steps, and never fell$`, s.progressRose)
	sc.Step(`^`+quoted+` hears only the rest on reconnecting after the first message$`, func(by string) {
		rest := w.follow(w.as(by), w.jobPath()+"/stream", s.heard[0].id).rest()
		w.require(reflect.DeepEqual(rest, s.heard[1:]), "heard %v, want %v", rest, s.heard[1:])
	})
	sc.Step(`^`+quoted+` reconnects after "done"$`, func(by string) {
		w.act(w.as(by).with("Last-Event-ID", s.heard[len(s.heard)-1].id), http.MethodGet, w.jobPath()+"/stream", nil)
	})

	w.deed("list their jobs", http.MethodGet, "/api/jobs", nil)
	w.deeds["read the job"] = func(by *caller) { w.act(by, http.MethodGet, w.jobPath(), nil) }
	w.deeds["read the job's stream"] = func(by *caller) { w.act(by, http.MethodGet, w.jobPath()+"/stream", nil) }
	w.deeds["cancel the job"] = func(by *caller) { w.act(by, http.MethodPost, w.jobPath()+"/cancel", nil) }
}

func (s *jobSteps) ends(status string) {
	s.heard = s.stream.rest()
	s.require(len(s.heard) > 0, "the stream said nothing")
	for i, m := range s.heard {
		s.expect(m.data, "job_id", s.job)
		s.require((m.data.text("type") == "done") == (i == len(s.heard)-1), "message %d of %d is %s", i+1, len(s.heard), m.data)
	}
	done := s.heard[len(s.heard)-1].data
	s.expect(done, "status", status)
	s.expectFields(done, "result", "error")
}

func (s *jobSteps) progressRose() {
	var steps []float64
	for _, m := range s.heard {
		if m.data.text("type") == "progress" {
			steps = append(steps, m.data.number("progress"))
		}
	}
	s.require(len(steps) > 1 && slices.IsSorted(steps) && steps[0] >= 0 && steps[len(steps)-1] <= 1, "progress went %v", steps)
}
