package features

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/harness"
)

const (
	engagementStatus    = "/api/v1/engage/status"
	engagementAuthorize = "/api/v1/engage/authorize"
	engagementKill      = "/api/v1/engage/kill"
	engagementHistory   = "/api/v1/engage/history"

	engagementFlag   = "--redteam-phase2"
	engagementUnlock = "REDTEAM_PHASE2_UNLOCK=yes"
)

// engagementSteps is shared by the files of this area, whose scenarios all need a server of their own.
type engagementSteps struct {
	*world
	// team holds the built-in key.
	team *caller
	// tokens are the answers to the authorisations so far, and runs are ids by name.
	tokens []value
	runs   map[string]string
	// programs is first on the server's PATH.
	programs string
	// listeners is how many the server had before any run.
	listeners int
	drill     string
	race      *engagementRace
}

func (w *world) StepsEngagement(sc scenarioContext) {
	s := &engagementSteps{world: w, runs: map[string]string{}}
	sc.Step(`^a server with gates 1 and 2 open(?:, and `+quoted+`)?$`, func(settings string) {
		s.install(engagementFlag + " " + engagementUnlock + " " + settings)
	})
	sc.Step(`^a server whose gates are set by `+quoted+`$`, s.install)
	sc.Step(`^the server is restarted with gate ([12]) shut$`, func(gate int) {
		w.must(retire(w.server))
		w.must(s.configured(w.server, map[int]string{1: engagementUnlock, 2: engagementFlag}[gate]).Start(w.ctx))
	})
	sc.Step(`^`+quoted+` holds a key of tenant `+quoted+` for engagements$`, func(name, tenant string) {
		w.addKey(name, tenant, object{"scopes": []string{"redteam"}})
	})
	sc.Step(`^`+quoted+` gives the kill key `+quoted+`$`, func(name, key string) { w.callers[name] = w.as(name).with("X-Kill-Key", key) })

	sc.Step(`^`+quoted+` authorises an engagement for (\d+) minutes?$`, func(by string, minutes int) { s.authorise(w.as(by), minutes) })
	sc.Step(`^`+quoted+` asks for an engagement token with '(.*)'$`, func(by, body string) {
		w.act(w.as(by), http.MethodPost, engagementAuthorize, []byte(body))
	})
	sc.Step(`^the engagement token lasts (\d+) minutes, and the status counts it down$`, s.tokenLasts)
	sc.Step(`^the engagement status shows (nothing|.+) as true$`, s.statusShows)
	sc.Step(`^the engagement history is:$`, s.historyIs)
	sc.Step(`^the engagement history is empty$`, func() {
		entries := w.get(s.team, engagementHistory)
		w.require(entries.String() == "[]", "the history is %s", entries)
	})
	sc.Step(`^each role of the installation may use only these engagement controls:$`, s.roleMatrix)

	w.deeds["authorise an engagement"] = func(by *caller) { s.authorise(by, 30) }
	w.deed("read the engagement status", http.MethodGet, engagementStatus, nil)
	w.deed("read the engagement history", http.MethodGet, engagementHistory, nil)
	w.deed("revoke the engagement token", http.MethodDelete, engagementAuthorize, nil)

	s.runSteps(sc)
	s.killSteps(sc)
	s.hostSteps(sc)
}

// install starts a new installation, in which "red team" holds the built-in key.
func (s *engagementSteps) install(settings string) {
	s.programs = s.tempDir()
	s.serve(s.configured(s.newServer(), settings))
	key, err := s.server.Secret(harness.RedTeamKey)
	s.must(err)
	s.team = &caller{Client: s.server.Client().WithKey(key), secret: key}
	s.callers["red team"] = s.team
}

func (s *engagementSteps) authorise(by *caller, minutes int) {
	token := s.act(by, http.MethodPost, engagementAuthorize, object{"operator": "night shift", "duration_minutes": minutes})
	if s.last.Status == http.StatusCreated {
		s.tokens = append(s.tokens, token)
	}
}

func (s *engagementSteps) token() value {
	s.require(len(s.tokens) > 0, "no engagement was authorised: %s", s.last)
	return s.tokens[len(s.tokens)-1]
}

func (s *engagementSteps) instant(v value, path string) time.Time {
	at, err := time.Parse(time.RFC3339, v.text(path))
	s.must(err)
	return at
}

func (s *engagementSteps) tokenLasts(minutes int) {
	token, status := s.token(), s.get(s.team, engagementStatus)
	expires, length := s.instant(token, "expires_at"), time.Duration(minutes)*time.Minute
	s.require(expires.Sub(s.instant(token, "issued_at")) == length, "the token is %s", token)
	s.require(s.instant(status, "token_expires_at").Equal(expires) && strings.HasSuffix(status.text("token_expires_at"), "Z"), "the status is %s, of the token %s", status, token)
	first, then := token.number("remaining_seconds"), status.number("token_remaining_seconds")
	s.require(first <= length.Seconds() && then <= first && then >= time.Until(expires).Seconds()-1, "%v seconds remained, and then %v", first, then)
}

func (s *engagementSteps) statusShows(fields string) {
	status := s.get(s.team, engagementStatus)
	for _, field := range []string{"phase2_config_enabled", "phase2_unlock_env_set", "token_active", "kill_switch_active"} {
		s.expect(status, field, slices.Contains(split(fields), field))
	}
	if status.text("token_active") == "false" {
		s.expectFields(status, "token_expires_at")
		s.expect(status, "token_expires_at", nil, "token_remaining_seconds", 0)
	}
}

// historyIs checks no empty cell. A token is named by its number, counting from 1.
func (s *engagementSteps) historyIs(table *godog.Table) {
	entries, want := s.get(s.team, engagementHistory).list(), rows(table)
	s.require(len(entries) == len(want), "the history is %s", entries)
	for i, entry := range entries {
		s.expectFields(entry, "sequence", "time", "action", "actor", "operator", "token_id", "run_id", "technique_id")
		s.require(i == 0 || entry.number("sequence") > entries[i-1].number("sequence"), "the history is out of order: %s", entries)
		for heading, cell := range want[i] {
			switch {
			case cell == "":
			case heading == "token":
				number := 1 + slices.Index(column(s.tokens, "token_id"), entry.text("token_id"))
				s.require(strconv.Itoa(number) == cell, "want token %s, but it is token %d in %s", cell, number, entry)
			case heading == "actor" && s.as(cell) == s.team:
				s.expect(entry, "actor.kind", "key")
			case heading == "actor":
				s.expect(entry, "actor.id", s.as(cell).id)
			case heading == "technique":
				s.expect(entry, "technique_id", cell, "run_id", s.runs[""])
			default:
				s.expect(entry, heading, cell)
			}
		}
	}
}

func (s *engagementSteps) roleMatrix(table *godog.Table) {
	for _, heading := range table.Rows[0].Cells[1:] {
		role := heading.Value
		s.addUser(role, "user", "default")
		for _, row := range rows(table) {
			s.try("user", row["deed"])
			if row[role] == "" {
				s.refused(http.StatusForbidden, "")
			} else {
				s.succeeds()
			}
		}
	}
}
