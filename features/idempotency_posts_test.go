package features

import (
	"bytes"
	"maps"
	"mime/multipart"
	"net/http"
	"strings"
)

// keyedPost is one POST, and what came of sending it first.
type keyedPost struct {
	// route is as the OpenAPI document has it.
	route, path, key string
	body             any
	// secret names the field of the answer that is shown once.
	secret string
	firstAttempt
}

// formFields is sent as a multipart form, with a new boundary and order each time.
type formFields map[string]string

func (w *world) encodeForm(fields formFields) (body []byte, contentType string) {
	var text bytes.Buffer
	form := multipart.NewWriter(&text)
	for name, content := range fields {
		if name != "file" {
			w.must(form.WriteField(name, content))
			continue
		}
		part, err := form.CreateFormFile(name, "harmless.txt")
		w.must(err)
		_, err = part.Write([]byte(content))
		w.must(err)
	}
	w.must(form.Close())
	return text.Bytes(), form.FormDataContentType()
}

// variants differ from the request in their query, a field or the file.
func (p keyedPost) variants() []keyedPost {
	query, body, file := p, p, p
	query.path += "?other=1"
	switch sent := p.body.(type) {
	case formFields:
		otherField, otherFile := maps.Clone(sent), maps.Clone(sent)
		otherField["priority"], otherFile["file"] = "7", sent["file"]+"."
		body.body, file.body = otherField, otherFile
		return []keyedPost{query, body, file}
	case object:
		other := maps.Clone(sent)
		other["x_other"] = true
		body.body = other
	default:
		body.body = object{"x_other": true}
	}
	return []keyedPost{query, body}
}

// repeatable prepares what the requests need. No request changes what another's answer shows.
func (s *idempotencySteps) repeatable() []keyedPost {
	prepare := func(path string, body any) value {
		answer := s.send(s.by, keyedPost{path: path, body: body})
		s.require(answer.Status < http.StatusBadRequest, "%s", answer)
		content, _ := parse(answer.Body)
		return content
	}
	post := func(route, ids string, body any) keyedPost {
		path := route
		for _, id := range split(ids) {
			path = path[:strings.Index(path, "{")] + id + path[strings.Index(path, "}")+1:]
		}
		return keyedPost{route: route, path: path, body: body, key: unique("key")}
	}
	once := func(p keyedPost, field string) keyedPost {
		p.secret = field
		return p
	}
	text := func() string { return "a harmless line, " + unique("text") }
	rule := func() object { return ruleRequest("yaml", unique("rule"), ruleLookingFor("yaml", "unseen.example")) }
	envelope := func(objects ...object) object { return object{"objects": objects} }

	loose := indicator()
	campaign := dated("campaign", "name", "Heron")
	technique := dated("attack-pattern", "name", "System Owner Discovery",
		"external_references", []object{{"source_name": "mitre-attack", "external_id": "T1033"}})
	uses := dated("relationship", "relationship_type", "uses", "source_ref", idOf(campaign), "target_ref", idOf(technique))
	prepare("/ingest", envelope(loose, campaign, technique, uses))

	mistaken := prepare("/ingest", envelope(ruleSighting("mistaken.example"))).text("ingest_id")
	erasable := prepare("/logs", object{"message": text()}).text("batch_id")
	prepare("/ingest", envelope(ruleSighting("sensed.example"),
		stixObject("domain-name", "value", "sensed.example", "x_platform_investigation_origin", "sensor")))
	open := func() string { return prepare(investigations, object{"title": "Repeats"}).text("id") }
	seeds := object{"seeds": []object{{"type": "auto", "value": "beacon.example"}}}
	built, one := prepare("/api/investigations/build", seeds).text("investigation_id"), open()
	drafting := prepare(investigations+"/"+open()+"/report-draft", nil).text("job_id")
	tried, promoted := prepare(rulesPath, rule()).text("id"), prepare(rulesPath, rule()).text("id")
	disabled := prepare(rulesPath, rule()).text("id")
	prepare(rulesPath+"/"+disabled+"/promote", nil)
	known := formFields{"file": text(), "investigation_id": one}
	tagged := prepare("/submit", formFields{"file": known["file"]}).text("analysis_id")
	private := prepare("/submit", formFields{"file": text()}).text("analysis_id")
	held := prepare("/submit", formFields{"file": text()}).text("analysis_id")
	plan := object{"name": "Who am I", "technique_ids": []string{"T1033"}}
	scenario := prepare(redTeamAPI+"/scenarios", plan).text("scenario_id")
	run := prepare(redTeamAPI+"/scenarios/"+scenario+"/run", object{"async": false}).text("run_id")
	feed := object{"name": "Feed", "kind": "list", "url": s.server.URL() + "/healthz", "credential": object{"username": "custody"}}
	polled := prepare(sourcesPath, feed).text("id")
	hook := object{"url": s.server.URL() + "/healthz", "events": []string{"alert.opened"}, "enabled": false}
	tested := prepare(webhooksPath, hook).text("id")
	s.settle()
	report := s.get(s.by, "/api/jobs/"+drafting).text("result.report_id")
	node := s.get(s.by, "/api/investigations/"+built+"/graph").text("nodes.0.id")
	s.reanalysed = tagged
	s.passwords = []string{unique("password"), unique("password")}

	const inOne = investigations + "/{id}"
	return []keyedPost{
		post(tenants, "", object{"name": unique("tenant")}),
		post(users, "", object{"username": unique("user"), "password": s.passwords[0], "role": "analyst"}),
		once(post(keys, "", object{"name": "feed", "scopes": []string{"ingest"}}), "key"),
		once(post(tokens, "", object{"name": "script", "expires_in_days": 30}), "token"),
		once(post(webhooksPath, "", hook), "secret"),
		post(webhooksPath+"/{id}/test", tested, nil),
		post(siemsPath, "", object{"name": "SIEM", "url": s.server.URL() + "/healthz", "index": "logs", "credential": object{"username": "custody"}}),
		post("/api/auth/password", "", object{"current_password": s.by.secret, "new_password": s.passwords[1]}),

		post("/ingest", "", envelope(indicator())),
		post("/logs", "", object{"message": text()}),
		post(erasuresPath, "", object{"batch_id": erasable, "reason": "Sent by mistake"}),
		post(erasuresPath, "", object{"analysis_id": private, "reason": "Sent by mistake"}),
		post(taxiiRoot+"collections/{collection}/objects/", "workspace", envelope(indicator())),
		post(retractionsPath, "", object{"ingest_id": mistaken, "reason": "Sent by mistake"}),
		post("/api/objects", "", object{"type": "malware", "name": "Nightjar"}),
		post(allowlistPath, "", object{"values": []string{"ours.example"}, "reason": "Our own"}),
		post(allowlistPath+"/import", "", object{"name": "Known", "type": "hostname", "list": []string{"known.example"}}),
		post("/api/sweeps", "", object{"values": []string{"unseen.example"}}),
		post(alertsPath+"/{id}/investigate", s.get(s.by, alertsPath+"?value=sensed.example").text("items.0.id"), nil),
		post(sourcesPath, "", feed),
		post(sourcesPath+"/{id}/poll", polled, nil),

		post(investigations, "", object{"title": "Once"}),
		post(inOne+"/notes", one, object{"content": "Once"}),
		post(inOne+"/hypotheses", one, object{"title": "Once"}),
		post(inOne+"/tasks", one, object{"title": "Once"}),
		post(inOne+"/seeds", one, seeds),
		post(inOne+"/evidence", open(), object{"object_id": idOf(loose)}),
		post(inOne+"/gap-detection", one, nil),
		post(inOne+"/report-draft", one, nil),
		post(reportsPath+"/{id}/publish", report, nil),
		post("/api/investigations/build", "", seeds),
		post("/api/investigations/{id}/nodes/{node_id}/expand", built+", "+node, nil),
		post("/api/investigations/{id}/materialize", built, nil),

		post(rulesPath, "", rule()),
		post(rulesPath+"/import", "", s.zipOf(map[string]string{"README.yml": "about: no rule\n"})),
		post(rulesPath+"/{id}/promote", promoted, nil),
		post(rulesPath+"/{id}/disable", disabled, nil),
		post(rulesPath+"/{id}/test", tried, object{"fixture": object{"type": "bundle", "objects": []object{indicator()}}}),
		post(rulesPath+"/{id}/hunt", tried, nil),

		post("/submit", "", formFields{"file": text(), "name": "new", "submitter": "ana"}),
		post("/submit", "", known),
		post("/analyses/{id}/investigation", tagged, object{"investigation_id": open()}),
		post("/analyses/{id}/reanalyse", tagged, object{"password": "quoll-passphrase"}),
		post("/analyses/{id}/quarantine", held, object{"reason": "Held"}),

		post(engagementAuthorize, "", object{"operator": "night shift", "duration_minutes": 60}),
		post(redTeamAPI+"/scenarios", "", plan),
		post(redTeamAPI+"/scenarios/{id}/run", scenario, nil),
		post(redTeamAPI+"/runs/{id}/alerts", run, object{"technique_id": "T1033", "source": "siem", "alert_id": "1"}),
		post(redTeamAPI+"/intel/probe-request", "", object{"technique_id": "T1082"}),
		post(redTeamAPI+"/intel/ingest", "", nil),
	}
}
