package features

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/cucumber/godog"
	"github.com/google/uuid"
)

const (
	notebookJSON     = `'(.*)'`
	notebookActivity = "/api/admin/audit"
)

type notebookSteps struct {
	*world
	// hypothesis is the latest answer about one; key and value are the preference last set.
	hypothesis value
	key, value string
}

func (w *world) StepsNotebook(sc scenarioContext) {
	s := &notebookSteps{world: w}
	s.hypothesisSteps(sc)
	s.noteSteps(sc)
	s.timelineSteps(sc)
	s.preferenceSteps(sc)
	s.activitySteps(sc)
}

func (s *notebookSteps) path(below string) string { return s.investigation.path() + "/" + below }

func (s *notebookSteps) record() value { return s.get(s.investigation.owner, s.investigation.path()) }

// withIt puts the id of "it" in the place of "IT".
func (s *notebookSteps) withIt(text string) []byte {
	if strings.Contains(text, `"IT"`) {
		text = strings.ReplaceAll(text, `"IT"`, `"`+s.parcel.id()+`"`)
	}
	return []byte(text)
}

func (s *notebookSteps) writeHypothesis(by *caller, method, below, body string) {
	if answer := s.act(by, method, s.path(below), s.withIt(body)); answer.has("id") {
		s.hypothesis = answer
	}
}

func (s *notebookSteps) revise(by *caller, body string) {
	s.writeHypothesis(by, http.MethodPatch, "hypotheses/"+s.hypothesis.text("id"), body)
}

func (s *notebookSteps) hypothesisSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` puts forward the hypothesis `+notebookJSON+`$`, func(by, body string) {
		s.writeHypothesis(s.as(by), http.MethodPost, "hypotheses", body)
	})
	sc.Step(`^`+quoted+` revises the hypothesis with `+notebookJSON+`$`, func(by, body string) { s.revise(s.as(by), body) })
	sc.Step(`^the hypothesis reads `+notebookJSON+`$`, func(fields string) {
		for field, want := range s.parse(s.withIt(fields)).fields() {
			s.expectFields(s.hypothesis, field)
			s.expect(s.hypothesis, field, want)
		}
		recorded := where(s.record().at("hypotheses").list(), "id", s.hypothesis.text("id"))
		s.require(len(recorded) == 1 && recorded[0].String() == s.hypothesis.String(), "the answer was %s, but the record has %s", s.hypothesis, recorded)
	})
	sc.Step(`^the record's hypotheses are `+quoted+`$`, func(titles string) {
		s.expectList("titles", column(s.record().at("hypotheses").list(), "title"), split(titles))
	})
	sc.Step(`^these revisions grade the hypothesis so:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			s.revise(s.investigation.owner, row["revision"])
			s.expect(s.answer(), "information_credibility", row["credibility"], "stix_confidence", row["confidence"])
		}
	})
	sc.Step(`^`+quoted+` has these refused with (\d+):$`, func(by string, status int, table *godog.Table) {
		for _, row := range rows(table) {
			s.act(s.as(by), http.MethodPost, s.path(row["entry"]), []byte(row["body"]))
			s.refused(status, row["naming"])
		}
	})

	s.deeds["revise a hypothesis that never was"] = func(by *caller) {
		s.act(by, http.MethodPatch, s.path("hypotheses/"+uuid.NewString()), object{"status": "refuted"})
	}
	s.deeds["add a hypothesis to the first version"] = func(by *caller) {
		s.act(by.with("If-Match", `"0"`), http.MethodPost, s.path("hypotheses"), object{"title": "Late"})
	}
}

func (s *notebookSteps) noteSteps(sc scenarioContext) {
	var answers []string
	sc.Step(`^`+quoted+` takes the note `+quoted+`$`, func(by, content string) {
		answers = append(answers, s.act(s.as(by), http.MethodPost, s.path("notes"), object{"content": content}).String())
	})
	sc.Step(`^the record's notes are `+quoted+`, by `+quoted+`$`, func(contents, authors string) {
		notes := s.record().at("notes")
		s.expectList("contents", column(notes.list(), "content"), split(contents))
		s.expectList("authors", column(notes.list(), "author_id"), s.idsOf(authors))
		s.require(notes.String() == "["+strings.Join(answers, ",")+"]", "the answers were %s, but the record has %s", answers, notes)
	})

	s.deeds["take a note on the first version"] = func(by *caller) {
		s.act(by.with("If-Match", `"0"`), http.MethodPost, s.path("notes"), object{"content": "Late"})
	}
}

func (s *notebookSteps) timelineSteps(sc scenarioContext) {
	timeline := func() []value { return s.all(s.investigation.owner, s.path("timeline")) }
	sc.Step(`^the timeline reads `+quoted+`$`, func(actions string) { s.expectList("actions", column(timeline(), "action"), split(actions)) })
	sc.Step(`^the timeline is:$`, func(table *godog.Table) {
		items := timeline()
		s.require(len(items) == len(rows(table)), "the timeline is %s", items)
		for n, row := range rows(table) {
			s.expect(items[n], "action", row["action"], "actor.id", s.as(row["actor"]).id, "count", row["count"], "summary", row["summary"])
			s.expectFields(items[n], "sequence", "timestamp")
		}
		s.expect(s.get(s.investigation.owner, s.path("timeline?page=2&page_size=1")), "items.0", items[1], "total", len(items))
	})

	s.deeds["page through the timeline"] = func(by *caller) { s.act(by, http.MethodGet, s.path("timeline"), nil) }
}

func (s *notebookSteps) preferenceSteps(sc scenarioContext) {
	// The colon is escaped too, as encodeURIComponent does.
	path := func(key string) string { return "/api/prefs/" + strings.ReplaceAll(url.PathEscape(key), ":", "%3A") }
	set := func(by, key, value string) {
		s.key, s.value = key, value
		s.act(s.as(by), http.MethodPut, path(key), []byte("{\"value\":\n"+value+"}"))
	}
	readBack := func(by, key, value string) {
		s.act(s.as(by), http.MethodGet, path(key), nil)
		want := fmt.Sprintf(`{"key":%s,"value":%s}`, encode(key), value)
		s.require(strings.TrimSpace(string(s.last.Body)) == want, "want %.200s, but %.900s", want, s.last)
	}

	sc.Step(`^`+quoted+` sets the preference `+quoted+` to `+notebookJSON+`$`, set)
	sc.Step(`^`+quoted+` sets the preference `+quoted+` to a value of (\d+) KiB$`, func(by, key string, size int) {
		set(by, key, `{"text":"`+strings.Repeat("x", size<<10)+`"}`)
	})
	sc.Step(`^`+quoted+` reads that preference back$`, func(by string) { readBack(by, s.key, s.value) })
	sc.Step(`^`+quoted+` asks for the preference `+quoted+`$`, func(by, key string) { s.act(s.as(by), http.MethodGet, path(key), nil) })
	sc.Step(`^`+quoted+` keeps the preferences `+quoted+` apart$`, func(by, keys string) {
		for n, key := range split(keys) {
			set(by, key, fmt.Sprintf(`{"n":%d}`, n))
		}
		for n, key := range split(keys) {
			readBack(by, key, fmt.Sprintf(`{"n":%d}`, n))
		}
	})

	s.deed("set a preference without a value", http.MethodPut, path("layout"), object{})
}

func (s *notebookSteps) activitySteps(sc scenarioContext) {
	sc.Step(`^the admin's list that `+quoted+` reads begins:$`, func(by string, table *godog.Table) {
		list := s.get(s.as(by), notebookActivity)
		for n, row := range rows(table) {
			item := list.at(fmt.Sprint("items.", n))
			// A key has no user name, and is listed by its own.
			s.expect(item, "action", row["action"], "username", cmp.Or(s.as(row["actor"]).username, row["actor"]), "target_type", row["target"])
			s.expectFields(item, "id", "sequence", "timestamp", "user_id", "target_id")
		}
	})
	sc.Step(`^the admin's list that `+quoted+` reads has nothing of another tenant$`, func(by string) {
		for _, item := range s.all(s.as(by), notebookActivity) {
			s.expect(item, "tenant_id", s.as(by).tenant)
		}
	})
	sc.Step(`^`+quoted+` finds the opening in the admin's list by action, by user and by inclusive bounds$`, func(by string) {
		found := func(query string) []string { return column(s.all(s.as(by), notebookActivity+"?"+query), "target_id") }
		opened, opening := s.get(s.as(by), s.investigation.path()).text("created_at"), []string{s.investigation.id}
		s.expectList("by action", found("action=Investigation.Created"), opening)
		s.expectList("by user", found("action=investigation.created&user_id="+strings.ToUpper(s.investigation.owner.id)), opening)
		s.expectList("by another user", found("action=investigation.created&user_id="+s.as(by).id), nil)
		s.expectList("by time", found("after="+opened+"&before="+opened), opening)
	})
	sc.Step(`^the installation's list has the opening, and a failed login by nobody$`, func() {
		opening := s.get(s.as("admin"), notebookActivity+"?user_id="+s.investigation.owner.id)
		s.expect(opening, "items.0.action", "investigation.created", "items.0.target_id", s.investigation.id)
		failures := s.act(s.as("admin"), http.MethodGet, notebookActivity+"?action=auth.login_failed", nil)
		s.expect(failures, "items.0.action", "auth.login_failed", "items.0.user_id", nil, "items.0.username", nil)
	})

	s.deed("read the admin's list before teatime", http.MethodGet, notebookActivity+"?before=teatime", nil)
}
