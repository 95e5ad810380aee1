package features

import (
	"bytes"
	"net/http"
	"time"
)

type durabilitySteps struct {
	*world
	// answers are bodies by path, as they were read by reader.
	answers map[string][]byte
	reader  *caller
	killed  time.Time
}

func (w *world) StepsDurability(sc scenarioContext) {
	s := &durabilitySteps{world: w, answers: map[string][]byte{}}
	sc.Step(`^the history of the investigation has a decision that filed each object$`, func() {
		decisions := where(w.events(w.as("admin"), "subject", w.investigation.id), "type", "ingest.decided.v1")
		w.expectList("filed", column(where(decisions, "data.outcome", "filed"), "data.object_id"), column(values(w.parcel.objects), "id"))
	})
	sc.Step(`^`+quoted+` notes every answer$`, s.note)
	sc.Step(`^every answer is the same$`, func() {
		for path, before := range s.answers {
			after := s.read(path)
			w.require(bytes.Equal(before, after), "%s answered\n%s\nand now answers\n%s", path, before, after)
		}
	})
	sc.Step(`^the read models are rebuilt$`, func() {
		_, err := w.server.Run(w.ctx, "rebuild")
		w.must(err)
	})
	sc.Step(`^the server is killed$`, func() {
		w.server.Kill()
		s.killed = time.Now()
	})
	sc.Step(`^the job was taken over within (\d+) seconds$`, s.takenOver)
}

func (s *durabilitySteps) note(by string) {
	s.reader = s.as(by)
	paths := []string{
		me, users, keys, tenants, tokens, "/api/users", "/api/jobs", s.jobPath(), s.jobPath() + "/stream", s.receiptPath(),
		investigations, s.investigation.path(), s.investigation.path() + "/evidence?page_size=200", s.investigation.graph(),
		"/api/objects?page_size=200", "/api/objects?filed=true&page=2", "/api/objects?type=indicator", "/api/objects?q=beacon",
		"/api/objects?value=beacon.example", history + "?subject=" + s.investigation.id,
		// A restart may add to the history, but not to its past.
		history + "?limit=1000&until=" + time.Now().UTC().Format(time.RFC3339Nano),
	}
	for _, o := range s.parcel.objects {
		paths = append(paths, objectPath(idOf(o)), objectPath(idOf(o))+"/versions")
	}
	for _, path := range paths {
		s.answers[path] = s.read(path)
	}
}

func (s *durabilitySteps) read(path string) []byte {
	s.act(s.reader, http.MethodGet, path, nil)
	s.succeeds()
	return s.last.Body
}

// takenOver also proves that the kill fell in the middle: a finished job is not claimed again.
func (s *durabilitySteps) takenOver(seconds int) {
	claims := s.events(s.as("admin"), "subject", s.job, "type", "job.claimed.v1")
	s.require(len(claims) == 2, "the job was claimed %d times", len(claims))
	at, err := time.Parse(time.RFC3339, claims[1].text("time"))
	s.must(err)
	s.require(at.Sub(s.killed) <= time.Duration(seconds)*time.Second, "it was taken over after %s", at.Sub(s.killed))
}
