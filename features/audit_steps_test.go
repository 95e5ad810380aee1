package features

import (
	"bytes"
	"net/http"
	"net/url"
	"time"

	"github.com/cucumber/godog"
)

const (
	auditKey        = "/api/audit/key"
	auditCheckpoint = "/api/audit/checkpoint"
	auditProof      = "/api/audit/proof"
	auditExport     = "/api/audit/export"

	auditSeal = "log.sealed.v1"
)

// auditSteps is shared by the files of this area.
type auditSteps struct {
	*world
	// then is "that time", and answers are bodies by path, as they were read just before it.
	then    string
	answers map[string][]byte
	// key, kept and newer are what the auditor keeps: the verifier key and two checkpoints.
	key, kept, newer []byte
	// pack and backup are the paths of the latest of each.
	pack, backup string
}

func (w *world) StepsAudit(sc scenarioContext) {
	s := &auditSteps{world: w, answers: map[string][]byte{}}
	sc.Step(`^`+quoted+` learns in one call what became of the latest run:$`, s.runHistory)
	sc.Step(`^`+quoted+` learns in one call that it was left unfiled for `+quoted+`$`, func(by, reason string) {
		events := s.get(s.as(by), history+"?subject="+s.parcel.id()).at("items").list()
		s.expectList("history", column(events, "type"), []string{"ingest.decided.v1"})
		s.expect(events[0].at("data"), "outcome", "unfiled", "warnings.0.code", reason, "stripped", []string{s.property("investigation")})
	})
	sc.Step(`^the auditor notes the time$`, s.noteTime)
	sc.Step(`^the auditor notes what `+quoted+` reads of the investigation, and the time$`, func(by string) {
		for _, path := range []string{investigations, s.investigation.path(), s.investigation.path() + "/evidence", s.investigation.graph(), "/api/objects", objectPath(s.parcel.id())} {
			s.answers[path] = s.body(s.as(by), path)
		}
		s.noteTime()
	})
	sc.Step(`^`+quoted+` reads all of that again as of that time, and as of its sequence$`, s.readsAgain)
	sc.Step(`^`+quoted+` asks for the ([a-z ]+) as of that time$`, func(by, thing string) { s.askAsOf(by, thing, s.then) })
	sc.Step(`^`+quoted+` asks for the ([a-z ]+) as of `+quoted+`$`, s.askAsOf)
	sc.Step(`^the history holds (\d+) settings of the gates$`, func(want int) {
		settings := s.events(s.as("admin"), "type", "engagement.gates_set")
		s.require(len(settings) == want, "it holds %s", settings)
	})
	s.deed("open an investigation in the past", http.MethodPost, investigations+"?as_of=1", object{"title": "Backdated", "description": ""})

	s.proofSteps(sc)
	s.sealSteps(sc)
	s.packSteps(sc)
	s.backupSteps(sc)
	s.witnessSteps(sc)
}

func (s *auditSteps) noteTime() { s.then = time.Now().UTC().Format(time.RFC3339Nano) }

func (s *auditSteps) body(by *caller, path string) []byte {
	s.act(by, http.MethodGet, path, nil)
	s.succeeds()
	return s.last.Body
}

// runHistory checks no empty cell.
func (s *auditSteps) runHistory(by string, table *godog.Table) {
	queued := s.events(s.as(by), "type", "run.queued.v1")
	entries, want := s.get(s.as(by), engagementHistory+"?run_id="+queued[len(queued)-1].text("data.run_id")).list(), rows(table)
	s.require(len(entries) == len(want), "the history is %s", entries)
	for i, row := range want {
		s.expect(entries[i], "action", row["action"])
		if row["actor"] != "" {
			s.expect(entries[i], "actor.id", s.get(s.as(row["actor"]), me).text("user_id"))
		}
		if row["technique"] != "" {
			s.expect(entries[i], "technique_id", row["technique"], "token_id", entries[0].text("token_id"))
		}
	}
}

func (s *auditSteps) askAsOf(by, thing, moment string) {
	path := map[string]string{
		"investigation": s.investigation.path(), "investigations": investigations, "objects": "/api/objects", "analyses": "/analyses",
		"engagement status": engagementStatus, "catalogue": "/api/v1/intel/techniques", "caller": me,
		"live history": history + "/stream", "checkpoint": auditCheckpoint, "audit pack": auditExport,
	}[thing]
	s.require(path != "", "no step knows the %s", thing)
	s.actAsOf(s.as(by), path, moment)
}

// actAsOf asks again for as long as the past is being built, as the server tells a caller to.
func (s *auditSteps) actAsOf(by *caller, path, moment string) {
	s.eventually("the past to be built", func() bool {
		s.act(by, http.MethodGet, path+"?as_of="+url.QueryEscape(moment), nil)
		building := s.last.Status == http.StatusServiceUnavailable && s.last.Header.Get("Retry-After") != ""
		s.ignored = s.ignored && !building
		return !building
	})
}

func (s *auditSteps) readsAgain(by string) {
	for path, before := range s.answers {
		s.actAsOf(s.as(by), path, s.then)
		s.require(bytes.Equal(s.last.Body, before), "it was\n%s\nbut %s", before, s.last)
		sequence := s.last.Header.Get("X-As-Of-Sequence")
		s.actAsOf(s.as(by), path, sequence)
		s.require(bytes.Equal(s.last.Body, before) && s.last.Header.Get("X-As-Of-Sequence") == sequence, "it was\n%s\nbut %s", before, s.last)
	}
}
