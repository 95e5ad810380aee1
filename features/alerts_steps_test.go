package features

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cucumber/godog"
	"github.com/google/uuid"
)

const alertsPath = "/api/alerts"

type alertSteps struct {
	*world
	// sam is the senior analyst who sets the scene and checks it.
	sam, auditor               *caller
	sourceID, actorID, filedIn string
	indicatorIDs               map[string]string
	// logged are the records, in order, and batchID is that of the last.
	logged   []string
	batchID  string
	follower *stream
}

func (w *world) StepsAlerts(sc scenarioContext) {
	s := &alertSteps{world: w, indicatorIDs: map[string]string{}}
	sc.Step(`^the source `+quoted+` ties `+quoted+` to the actor `+quoted+`, at TLP (\w+)$`, s.publish)
	sc.Step(`^(\d+) DNS quer(?:y|ies) for `+quoted+` (?:is|are) logged$`, s.log)
	sc.Step(`^an observable `+quoted+` of origin `+quoted+` is ingested$`, func(domain, origin string) {
		seen := stixObject("domain-name", "value", domain, "x_platform_investigation_origin", origin)
		s.call(s.sam, http.MethodPost, "/ingest", object{"objects": []object{seen}}, http.StatusOK)
	})
	sc.Step(`^(\d+) indicators of `+quoted+` are ingested$`, func(count int, domain string) {
		objects := make([]object, count)
		for i := range objects {
			objects[i] = ruleSighting(domain)
		}
		s.call(s.sam, http.MethodPost, "/ingest", object{"objects": objects}, http.StatusOK)
	})
	sc.Step(`^the active rule `+quoted+`, of severity `+quoted+`, looks for `+quoted+`$`, func(name, severity, domain string) {
		rule := ruleRequest("yaml", name, ruleLookingFor("yaml", domain))
		rule["severity"], rule["tags"] = severity, []string{"attack.t1071"}
		made := s.call(s.sam, http.MethodPost, rulesPath, rule, http.StatusCreated)
		s.call(s.sam, http.MethodPost, rulePath(made)+"/promote", nil, http.StatusOK)
	})
	sc.Step(`^the alerts are:$`, func(table *godog.Table) {
		alerts, want := s.alerts(), rows(table)
		s.require(len(alerts) == len(want), "want %d alerts, but they are %s", len(want), alerts)
		for i, row := range want {
			for field, text := range row {
				s.expect(alerts[i], field, text)
			}
		}
	})
	sc.Step(`^the alert holds the first (\d+) records, and names its indicator$`, func(count int) {
		alert := s.newest()
		s.expectList("examples", ruleTexts(alert.at("examples")), s.logged[:count])
		known := s.get(s.sam, "/api/lookup?value="+alert.text("value")).text("items.0.indicators.0.known_since")
		s.expect(alert, "indicator_id", s.indicatorIDs[alert.text("value")], "known_since", known,
			"first_seen", loggedAt(0).Format(time.RFC3339), "last_seen", loggedAt(int(alert.number("count"))-1).Format(time.RFC3339))
	})
	sc.Step(`^the alert's rule has (\d+) hits?$`, func(count int) {
		s.expect(s.get(s.sam, rulesPath+"/"+s.newest().text("rule_id")+"/hits"), "total", count)
	})
	sc.Step(`^the alert lists `+quoted+` as left, with the counts `+quoted+`$`, func(values, counts string) {
		alert := s.get(s.sam, alertPath(s.newest()))
		s.expectList("left", column(alert.at("left").list(), "value"), split(values))
		s.expectList("their counts", column(alert.at("left").list(), "count"), split(counts))
		s.expect(alert, "left_total", len(split(values)))
	})
	sc.Step(`^`+quoted+` follows the alerts$`, func(by string) { s.follower = s.follow(s.as(by), alertsPath+"/stream", "") })
	sc.Step(`^the follower hears `+quoted+`, and can resume after any of them$`, s.hears)
	s.registerChanges(sc)
	s.registerInvestigating(sc)
	s.registerElsewhere(sc)
}

func (s *alertSteps) registerChanges(sc scenarioContext) {
	sc.Step(`^`+quoted+` takes the alert, noting `+quoted+`$`, func(by, note string) {
		taken := s.act(s.as(by), http.MethodPatch, alertPath(s.newest()), object{"status": "acknowledged", "assignee_id": s.as(by).id, "note": note})
		s.expect(taken, "status", "acknowledged", "assignee_id", s.as(by).id, "history.0.note", note)
		s.expect(s.get(s.sam, alertsPath+"?assignee_id="+s.as(by).id), "total", 1)
	})
	sc.Step(`^`+quoted+` changes the (first )?alert by '(.*)'$`, func(by, first, body string) {
		alert := s.newest()
		if first != "" {
			alert = s.oldest()
		}
		s.act(s.as(by), http.MethodPatch, alertPath(alert), []byte(body))
	})
	sc.Step(`^`+quoted+` changes all alerts by '(.*)'$`, func(by, text string) {
		body, err := parse([]byte(text))
		s.must(err)
		ids := column(s.alerts(), "id")
		body.fields()["ids"] = ids
		s.expectList("changed", column(s.act(s.as(by), http.MethodPatch, alertsPath, body.fields()).at("items").list(), "id"), ids)
	})
	sc.Step(`^the first alert shows what `+quoted+` did, and as of before that it was new$`, func(by string) {
		alert := s.get(s.sam, alertPath(s.oldest()))
		s.expect(alert, "history.0.user_id", s.as(by).id, "history.1.changes", `["status","resolution"]`, "history.2", nil)
		opened := s.events(s.auditor, "subject", alert.text("id"), "type", "alert.opened.v1")[0]
		then := s.get(s.auditor, alertPath(alert)+"?as_of="+opened.text("sequence"))
		s.expect(then, "status", "new", "count", opened.text("data.count"), "examples", opened.text("data.examples"), "history", "[]")
	})
	sc.Step(`^these changes to the alert are refused:$`, func(table *godog.Table) {
		before := s.newest()
		for _, row := range rows(table) {
			s.act(s.as(row["by"]), http.MethodPatch, alertPath(before), []byte(row["body"]))
			status, err := strconv.Atoi(row["status"])
			s.must(err)
			s.refused(status, row["naming"])
		}
		s.expect(s.get(s.sam, alertsPath), "items.0", before.String())
		s.expect(s.get(s.sam, allowlistPath), "total", 0)
	})
	sc.Step(`^`+quoted+` finds no alert$`, func(by string) {
		s.expect(s.get(s.as(by), alertsPath), "total", 0)
		s.call(s.as(by), http.MethodGet, alertPath(s.newest()), nil, http.StatusNotFound)
		s.call(s.as(by), http.MethodPost, alertPath(s.newest())+"/investigate", nil, http.StatusNotFound)
	})
	sc.Step(`^a change to the alert from a stale read is refused, but not after a mere match$`, func() {
		read := s.newest()
		s.log(1, read.text("value"))
		for _, status := range []int{http.StatusOK, http.StatusPreconditionFailed} {
			s.call(s.sam.with("If-Match", read.text("etag")), http.MethodPatch, alertPath(read), object{"note": "Looking"}, status)
		}
	})
	sc.Step(`^a change to all alerts and an unknown one is refused$`, func() {
		ids := append(column(s.alerts(), "id"), uuid.NewString())
		s.call(s.sam, http.MethodPatch, alertsPath, object{"ids": ids, "status": "acknowledged"}, http.StatusNotFound)
		s.expect(s.get(s.sam, alertsPath+"?status=acknowledged"), "total", 0)
	})
}

func (s *alertSteps) registerInvestigating(sc scenarioContext) {
	sc.Step(`^`+quoted+` investigates the alert( in that investigation)?$`, func(by, existing string) {
		var body any
		if existing != "" {
			body = object{"investigation_id": s.investigation.id}
		}
		s.filedIn = s.act(s.as(by), http.MethodPost, alertPath(s.newest())+"/investigate", body).text("investigation_id")
	})
	sc.Step(`^the alert's investigation holds `+quoted+`$`, func(types string) {
		s.expectSet("evidence", column(s.evidence(), "object.type"), split(types))
		s.expect(s.newest(), "investigation_id", s.filedIn)
	})
	sc.Step(`^what was written for the alert is amber, and of origin sensor$`, func() {
		evidence, alert := s.evidence(), s.newest()
		sighting, records := where(evidence, "object.type", "sighting"), where(evidence, "object.type", "x-log-event")
		for _, item := range slices.Concat(sighting, records) {
			s.expect(s.get(s.sam, objectPath(item.text("object.id"))), "tlp", "amber", "object.x_platform_investigation_origin", "sensor")
		}
		s.expect(sighting[0], "object.sighting_of_ref", alert.text("indicator_id"), "object.count", alert.text("count"))
		s.expect(records[0], "object.fields.query", alert.text("value"))
	})
}

func (s *alertSteps) registerElsewhere(sc scenarioContext) {
	sc.Step(`^the actor's coverage dates that alert$`, func() {
		s.expect(s.get(s.sam, objectPath(s.actorID)+"/coverage"), "items.0.last_alert_at", s.newest().text("matched_at"))
		s.expect(s.get(s.sam, alertsPath+"?rule_id="+s.newest().text("rule_id")), "total", 1)
	})
	sc.Step(`^the filters, the overview, search, a look-up, the actor and the source all lead to the alert$`, func() {
		alert := s.newest()
		id, typed := alert.text("id"), url.QueryEscape(" Evil[.]example")
		for query, total := range map[string]int{
			"status=open&kind=indicator&severity=medium": 1, "status=closed": 0, "kind=rule": 0, "severity=high": 0,
			"value=" + typed: 1, "value=worse.example": 0, "batch_id=" + s.batchID: 1, "batch_id=" + id: 0,
			"object_id=" + s.actorID: 1, "object_id=" + alert.text("indicator_id"): 1, "object_id=" + s.indicatorIDs["worse.example"]: 0,
		} {
			s.require(len(s.all(s.sam, alertsPath+"?"+query)) == total, "%s does not find %d", query, total)
		}
		s.expect(s.get(s.sam, "/api/overview"), "alerts.open", 1, "alerts.new", 1, "alerts.mine", 0, "alerts.opened", 1, "alerts.items.0.id", id)
		s.expectList("found", column(where(s.get(s.sam, "/api/search?q="+typed).at("items").list(), "kind", "alert"), "id"), []string{id})
		s.expect(s.call(s.sam, http.MethodPost, "/api/lookup", object{"values": []string{"www.evil.example", "worse.example"}}, http.StatusOK),
			"items.0.last_alert_at", alert.text("matched_at"), "items.1.last_alert_at", nil)
		s.expect(s.get(s.sam, sourcesPath+"/"+s.sourceID), "alerts", 1)
	})
	sc.Step(`^retracting the source names and flags the alert, until that is undone$`, func() {
		s.expect(s.newest(), "retracted_evidence", false)
		asked := object{"source_id": s.sourceID, "reason": "Poisoned"}
		s.expect(s.call(s.sam, http.MethodPost, retractionsPath+"?preview=true", asked, http.StatusOK), "alerts.0.id", s.newest().text("id"))
		made := s.call(s.sam, http.MethodPost, retractionsPath, asked, http.StatusCreated)
		s.expect(s.newest(), "retracted_evidence", true, "id", made.text("alerts.0.id"))
		s.call(s.sam, http.MethodDelete, retractionsPath+"/"+made.text("id"), nil, http.StatusNoContent)
		s.expect(s.newest(), "retracted_evidence", false)
	})
}

func (s *alertSteps) publish(source, domains, actorName, tlp string) {
	s.addUser("auditor", "auditor", "")
	s.sam, s.auditor = s.as("sam"), s.as("auditor")
	actor := dated("intrusion-set", "name", actorName)
	technique := dated("attack-pattern", "name", "Application Layer Protocol",
		"external_references", []object{{"source_name": "mitre-attack", "external_id": "T1071"}})
	relate := func(from object, relation string, to object) object {
		return dated("relationship", "relationship_type", relation, "source_ref", idOf(from), "target_ref", idOf(to))
	}
	objects := []object{actor, technique, relate(actor, "uses", technique)}
	for _, domain := range split(domains) {
		found := ruleSighting(domain)
		objects, s.indicatorIDs[domain] = append(objects, found, relate(found, "indicates", actor)), idOf(found)
	}
	s.actorID = idOf(actor)
	s.sourceID = s.call(s.sam, http.MethodPost, sourcesPath, object{"name": source, "kind": "push", "tlp": tlp}, http.StatusCreated).text("id")
	s.call(s.sam, http.MethodPost, "/ingest?source_id="+s.sourceID, object{"objects": objects}, http.StatusOK)
}

func loggedAt(record int) time.Time { return time.Unix(int64(1_700_000_000+record), 0).UTC() }

// log sends one batch.
func (s *alertSteps) log(count int, domains string) {
	first := len(s.logged)
	for _, domain := range slices.Repeat(split(domains), count) {
		s.logged = append(s.logged, fmt.Sprintf(`{"ts":%d,"_path":"dns","query":%q}`, loggedAt(len(s.logged)).Unix(), domain))
	}
	s.batchID = s.call(s.sam, http.MethodPost, "/logs", []byte(strings.Join(s.logged[first:], "\n")), http.StatusOK).text("batch_id")
}

// alerts waits for the tenant's jobs, since only then does a missing alert mean anything.
func (s *alertSteps) alerts() []value {
	s.eventually("the tenant's jobs to end", func() bool { return len(openJobs(s.events(s.auditor))) == 0 })
	return s.all(s.sam, alertsPath)
}

func (s *alertSteps) newest() value { return s.ends()[0] }

func (s *alertSteps) oldest() value { return s.ends()[1] }

func (s *alertSteps) ends() [2]value {
	alerts := s.alerts()
	s.require(len(alerts) > 0, "there is no alert")
	return [2]value{alerts[0], alerts[len(alerts)-1]}
}

func alertPath(alert value) string { return alertsPath + "/" + alert.text("id") }

func (s *alertSteps) evidence() []value {
	return s.all(s.sam, investigations+"/"+s.filedIn+"/evidence")
}

func (s *alertSteps) hears(changes string) {
	next := func(from *stream) message { return from.until(func(value) bool { return true }) }
	var previous string
	for _, change := range split(changes) {
		heard := next(s.follower)
		s.expect(heard.data, "change", change, "value", "evil.example")
		if previous != "" {
			again := next(s.follow(s.sam, alertsPath+"/stream", previous))
			s.require(again.id == heard.id, "after %s came %s, and on resuming %s", previous, heard.id, again.id)
		}
		previous = heard.id
	}
}

// triage works on the alert that a sensor's observation raises.
func (r *replayWorker) triage() {
	domain := unique("sensed") + ".example"
	seen := stixObject("domain-name", "value", domain, "x_platform_investigation_origin", "sensor")
	r.post("/ingest", object{"objects": []object{ruleSighting(domain), seen}})
	var found value
	r.eventually("an alert", func() bool {
		found = r.get(r.by, alertsPath+"?value="+domain).at("items.0")
		return found.raw != nil
	})
	r.keep("alert", found, "id")
	r.post(alertPath(found)+"/investigate", nil)
	r.do(http.MethodPatch, alertsPath+"/"+r.some("alert"), object{"status": "closed", "resolution": r.oneOf("benign", "true_positive"), "note": r.word()})
}
