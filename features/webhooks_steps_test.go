package features

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/cucumber/godog"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/custody/custody/internal/intel/stix"
)

const (
	webhooksPath = "/api/admin/webhooks"
	// privateField is in every record that these scenarios log, and may be in no message.
	privateField = "workstation-of-the-treasurer"
)

type webhookSteps struct {
	*world
	hooks map[string]*hook
	// ingestID brought the latest indicators.
	ingestID string
}

func (w *world) StepsWebhooks(sc scenarioContext) {
	s := &webhookSteps{world: w, hooks: map[string]*hook{}}
	s.managing(sc)
	s.happening(sc)
	s.receiving(sc)
}

func (s *webhookSteps) managing(sc scenarioContext) {
	sc.Step(`^`+quoted+` adds the webhook `+quoted+` for `+quoted+`(?: with '(.*)')?$`, func(by, name, events, settings string) {
		h := s.newHook(s.as(by))
		made := s.call(h.owner, http.MethodPost, webhooksPath, s.request(h, events, settings), http.StatusCreated)
		h.id, h.secret, s.hooks[name] = made.text("id"), made.text("secret"), h
	})
	sc.Step(`^`+quoted+` changes the webhook `+quoted+` with '(.*)'$`, func(by, name, settings string) {
		s.call(s.as(by), http.MethodPatch, s.hooks[name].path(), []byte(settings), http.StatusOK)
	})
	sc.Step(`^`+quoted+` deletes the webhook `+quoted+`$`, func(by, name string) {
		s.call(s.as(by), http.MethodDelete, s.hooks[name].path(), nil, http.StatusNoContent)
	})
	sc.Step(`^the webhook `+quoted+` reads '(.*)'$`, func(name, fields string) {
		h := s.hooks[name]
		s.eventually("the webhook to read "+fields, func() bool { return s.holds(s.get(h.owner, h.path()), fields) })
	})
	sc.Step(`^a test of `+quoted+` is `+quoted+`(?:, because `+quoted+`)?$`, func(name, status, cause string) {
		h := s.hooks[name]
		sent := s.call(h.owner, http.MethodPost, h.path()+"/test", nil, http.StatusOK)
		s.require(sent.text("status") == status && strings.Contains(sent.text("error"), cause), "%s", sent)
		if status == "delivered" {
			s.expect(s.next(h), "type", "webhook.test")
		}
	})
	sc.Step(`^every route of the webhook `+quoted+` refuses `+quoted+` with (\d+)$`, func(name, by string, status int) {
		for _, route := range []string{"GET ", "PATCH ", "POST /test", "GET /deliveries", "DELETE "} {
			method, below, _ := strings.Cut(route, " ")
			s.call(s.as(by), method, s.hooks[name].path()+below, nil, status)
		}
	})
	sc.Step(`^these settings of a webhook are refused to `+quoted+`:$`, func(by string, table *godog.Table) {
		h := s.newHook(s.as(by))
		for _, row := range rows(table) {
			s.act(h.owner, http.MethodPost, webhooksPath, s.request(h, "alert.opened", row["settings"]))
			s.refused(http.StatusUnprocessableEntity, row["naming"])
		}
	})
	sc.Step(`^neither the history nor a read shows the URL or the secret of `+quoted+`$`, func(name string) {
		h := s.hooks[name]
		shown := fmt.Sprint(s.events(h.owner), s.get(h.owner, webhooksPath), s.get(h.owner, h.path()+"/deliveries"))
		s.require(strings.Contains(shown, h.id), "nothing shows the webhook")
		s.require(!strings.Contains(shown, "hidden-") && !strings.Contains(shown, h.secret), "a secret is shown: %s", shown)
	})
	sc.Step(`^in a restored backup the webhook `+quoted+` is disabled, and still has its URL and its secret$`, s.restored)
}

func (s *webhookSteps) happening(sc scenarioContext) {
	sc.Step(`^a log of `+quoted+` names `+quoted+`, which is marked `+quoted+`$`, func(by, domain, level string) {
		s.sight(s.as(by), level, domain)
	})
	sc.Step(`^a log of `+quoted+` names (\d+) live domains$`, func(by string, count int) {
		domains := make([]string, count)
		for i := range domains {
			domains[i] = fmt.Sprintf("burst-%d.example", i)
		}
		s.sight(s.as(by), "clear", domains...)
	})
	sc.Step(`^`+quoted+` retracts that indicator, because `+quoted+`$`, func(by, reason string) {
		s.act(s.as(by), http.MethodPost, retractionsPath, object{"ingest_id": s.ingestID, "reason": reason})
	})
	sc.Step(`^a source of `+quoted+` fails$`, func(by string) {
		h := s.newHook(s.as(by))
		h.answerWith([]string{"404"})
		feed := object{"name": "Broken feed", "kind": "list", "url": h.URL}
		made := s.call(h.owner, http.MethodPost, sourcesPath, feed, http.StatusCreated)
		s.call(h.owner, http.MethodPost, sourcesPath+"/"+made.text("id")+"/poll", nil, http.StatusAccepted)
	})
	sc.Step(`^`+quoted+` publishes a report that is marked `+quoted+`$`, func(by, level string) {
		s.openInvestigation(s.as(by), "Heron")
		drafted := s.draftedReport(s.as(by), object{"tlp": level})
		s.act(s.as(by), http.MethodPost, reportsPath+"/"+drafted.text("result.report_id")+"/publish", nil)
	})
	sc.Step(`^`+quoted+` stops the red team, because `+quoted+`$`, func(by, reason string) {
		s.act(s.as(by), http.MethodPost, engagementKill, object{"reason": reason})
	})
}

func (s *webhookSteps) receiving(sc scenarioContext) {
	sc.Step(`^the receiver `+quoted+` answers `+quoted+`$`, func(name, answers string) { s.hooks[name].answerWith(split(answers)) })
	sc.Step(`^`+quoted+` is told of `+quoted+`, with '(.*)'$`, func(name, event, fields string) {
		message := s.next(s.hooks[name])
		s.require(message.text("type") == event && s.holds(message.at("data"), fields), "it is told %s", message)
	})
	sc.Step(`^`+quoted+` is told of `+quoted+` by no more than an id and a link to `+quoted+`$`, func(name, event, page string) {
		message := s.next(s.hooks[name])
		id := message.text("data.id")
		s.expect(message, "type", event, "data", object{"id": id, "url": page + id})
	})
	sc.Step(`^the chat `+quoted+` reads `+quoted+`$`, func(name, parts string) {
		message := s.next(s.hooks[name]).String()
		for _, part := range split(parts) {
			s.require(strings.Contains(message, part), "%q is not in %s", part, message)
		}
	})
	sc.Step(`^`+quoted+` is sent one message (\d+) times?$`, s.sentOneMessage)
	sc.Step(`^the deliveries of `+quoted+` are "(?:none|(\d+) (\w+))"$`, func(name, count, status string) {
		h := s.hooks[name]
		s.eventually("the deliveries of "+name, func() bool {
			all := s.all(h.owner, h.path()+"/deliveries")
			return fmt.Sprint(len(all)) == cmp.Or(count, "0") && len(where(all, "status", status)) == len(all)
		})
	})
	sc.Step(`^no message held a record of the log$`, func() {
		for _, h := range s.hooks {
			for _, call := range h.heard() {
				s.require(!bytes.Contains(call.body, []byte(privateField)), "a record is in %s", call.body)
			}
		}
	})
}

func (s *webhookSteps) request(h *hook, events, settings string) object {
	request := object{"url": h.url, "events": split(events)}
	maps.Copy(request, s.fields(cmp.Or(settings, "{}")))
	return request
}

func (s *webhookSteps) fields(text string) object {
	parsed, err := parse([]byte(text))
	s.must(err)
	return parsed.fields()
}

func (s *webhookSteps) holds(v value, fields string) bool {
	for field, want := range s.fields(fields) {
		if v.text(field) != (value{want}).String() {
			return false
		}
	}
	return true
}

// sight makes domains live, and then logs each.
func (s *webhookSteps) sight(by *caller, level string, domains ...string) {
	tlp, err := stix.ParseTLP("level", level)
	s.must(err)
	var objects []object
	var log []byte
	for _, domain := range domains {
		marked := ruleSighting(domain)
		marked["object_marking_refs"] = []string{tlp.MarkingID()}
		objects = append(objects, marked)
		log = fmt.Appendf(log, "%s\n", encode(object{"query": domain, "host": privateField}))
	}
	s.ingestID = s.act(by, http.MethodPost, "/ingest", object{"objects": objects}).text("ingest_id")
	s.act(by, http.MethodPost, "/logs", log)
}

// next waits for a call that no step has looked at, and holds it to the reference library of Standard Webhooks.
func (s *webhookSteps) next(h *hook) value {
	s.eventually("a message", func() bool { return len(h.heard()) > h.read })
	call := h.heard()[h.read]
	h.read++
	verifier, err := standardwebhooks.NewWebhook(h.secret)
	s.must(err)
	s.must(verifier.Verify(call.body, call.header))
	return value{s.fields(string(call.body))}
}

func (s *webhookSteps) sentOneMessage(name string, times int) {
	h := s.hooks[name]
	for h.read < times {
		s.next(h)
	}
	calls := h.heard()
	s.require(len(calls) == times, "it was called %d times", len(calls))
	id := s.get(h.owner, h.path()+"/deliveries").text("items.0.id")
	for _, call := range calls {
		s.require(call.header.Get("Webhook-Id") == id && bytes.Equal(call.body, calls[0].body), "%s is not %s again", call, id)
	}
}

func (s *webhookSteps) restored(name string) {
	h := s.hooks[name]
	token := s.call(h.owner, http.MethodPost, tokens, object{"name": "copy", "expires_in_days": 1}, http.StatusCreated)
	backup, server := filepath.Join(s.tempDir(), "backup.zip"), s.newServer()
	_, err := s.server.Run(s.ctx, "backup", backup)
	s.must(err)
	_, err = server.Run(s.ctx, "restore", backup)
	s.must(err)
	server.Args = s.server.Args
	s.must(server.Start(s.ctx))
	s.later(func() error { return retire(server) })

	there := &caller{Client: server.Client().WithToken(token.text("token"))}
	s.expect(s.get(there, h.path()), "enabled", false, "disabled_reason", "the installation was restored from a backup")
	s.call(there, http.MethodPost, h.path()+"/test", nil, http.StatusOK)
	s.expect(s.next(h), "type", "webhook.test")
}

// tellWebhook names the server itself, which it is not allowed to call. It ends disabled, so that no retry follows.
func (r *replayWorker) tellWebhook() {
	made := r.post(webhooksPath, object{"url": r.server.URL() + "/healthz", "events": []string{"source.failing"}})
	r.keep("webhook", made, "id")
	r.addFailingSource()
	r.post(webhooksPath+"/"+made.text("id")+"/test", nil)
	r.do(http.MethodPatch, webhooksPath+"/"+made.text("id"), object{"enabled": false, "format": r.oneOf("standard", "slack")})
}

func (r *replayWorker) deleteWebhook() {
	if ids := r.made["webhook"]; len(ids) > 1 {
		r.do(http.MethodDelete, webhooksPath+"/"+ids[r.dice.IntN(len(ids)-1)], nil) // the newest stays
	}
}
