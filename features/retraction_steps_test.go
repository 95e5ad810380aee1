package features

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/intel/stix"
)

const (
	retractionsPath  = "/api/retractions"
	retractionReason = "The feed was poisoned"
)

type retractionSteps struct {
	*world
	// These are ids by the names that the scenario gave. A retraction has the name of what it retracts.
	objects, sources, ingests, retractions map[string]string
	// values are all that any ingest brought.
	values  []string
	preview value
	// noted are answers by their path, as they were at the sequence notedAt.
	noted   map[string]string
	notedAt string
}

func (w *world) StepsRetraction(sc scenarioContext) {
	s := &retractionSteps{
		world: w, objects: map[string]string{}, sources: map[string]string{}, ingests: map[string]string{}, retractions: map[string]string{},
	}
	s.bringSteps(sc)
	s.retractSteps(sc)
	s.impactSteps(sc)
	s.workspaceSteps(sc)
	s.flagSteps(sc)
	s.reportSteps(sc)
	s.comparisonSteps(sc)
	s.crashSteps(sc)
}

func (s *retractionSteps) bring(by *caller, name, query string, body any) {
	receipt := s.call(by, http.MethodPost, "/ingest"+query, body, http.StatusOK)
	s.expect(receipt, "status", "completed", "rejected", 0)
	s.ingests[name] = receipt.text("ingest_id")
}

// described keeps an indicator's id for its name, so that a later row is the same object or another version of it.
func (s *retractionSteps) described(table *godog.Table) parcel {
	var all []object
	for _, row := range rows(table) {
		o := indicator("name", row["name"], "pattern", "[domain-name:value = '"+row["value"]+"']",
			"modified", "2024-0"+cmp.Or(row["month"], "1")+"-01T00:00:00.000Z", "revoked", row["revoked"] != "")
		s.objects[row["name"]] = cmp.Or(s.objects[row["name"]], idOf(o))
		o["id"] = s.objects[row["name"]]
		if row["valid_until"] != "" {
			o["valid_until"] = row["valid_until"]
		}
		if row["tlp"] != "" {
			level, err := stix.ParseTLP("tlp", row["tlp"])
			s.must(err)
			o["object_marking_refs"] = []string{level.MarkingID()}
		}
		if all = append(all, o); !slices.Contains(s.values, row["value"]) {
			s.values = append(s.values, row["value"])
		}
	}
	return bundleOf(all...)
}

func (s *retractionSteps) bringSteps(sc scenarioContext) {
	sc.Step(`^the ingest `+quoted+` brings( as evidence)?:$`, func(name, filed string, table *godog.Table) {
		query := ""
		if filed != "" {
			query = "?investigation_id=" + s.investigation.id
		}
		s.parcel = s.described(table)
		s.bring(s.reader(), name, query, s.parcel.body)
	})
	sc.Step(`^the ingest `+quoted+` brings the body '(.*)'$`, func(name, body string) { s.bring(s.reader(), name, "", []byte(body)) })
	sc.Step(`^the same body is sent again$`, func() { s.bring(s.reader(), "again", "", s.parcel.body) })
	sc.Step(`^a source `+quoted+` that is sent its bodies$`, func(name string) {
		s.sources[name] = s.call(s.reader(), http.MethodPost, "/api/sources", object{"name": name, "kind": "push"}, http.StatusCreated).text("id")
	})
	sc.Step(`^the source `+quoted+` has been deleted$`, func(name string) {
		s.call(s.reader(), http.MethodDelete, "/api/sources/"+s.sources[name], nil, http.StatusNoContent)
	})
	sc.Step(`^the edition `+quoted+` of `+quoted+` brings:$`, func(name, source string, table *godog.Table) {
		s.bring(s.reader(), name, "?edition=true&source_id="+s.sources[source], s.described(table).body)
	})
	sc.Step(`^`+quoted+` sends the source `+quoted+` an indicator$`, func(by, name string) {
		s.act(s.as(by), http.MethodPost, "/ingest?source_id="+s.sources[name], indicator())
	})
	sc.Step(`^`+quoted+` has put `+quoted+` on the allowlist$`, func(by, text string) {
		s.act(s.as(by), http.MethodPost, allowlistPath, object{"values": []string{text}, "reason": "Our own"})
	})
	sc.Step(`^`+quoted+` holds that `+quoted+`, citing `+quoted+`$`, func(by, title, names string) {
		s.act(s.as(by), http.MethodPost, s.investigation.path()+"/hypotheses", object{"title": title, "supporting_evidence": s.objectIDs(names)})
	})
	sc.Step(`^`+quoted+` puts `+quoted+` back into the evidence$`, func(by, name string) {
		s.act(s.as(by), http.MethodPost, s.investigation.path()+"/evidence", object{"object_id": s.objects[name]})
	})
	sc.Step(`^`+quoted+` takes `+quoted+` out of the evidence$`, func(by, name string) {
		s.act(s.as(by), http.MethodDelete, s.investigation.path()+"/evidence/"+s.objects[name], nil)
	})
}

func (s *retractionSteps) objectIDs(names string) (ids []string) {
	for _, name := range split(names) {
		ids = append(ids, s.objects[name])
	}
	return ids
}

// request names a source or an ingest, with one more field.
func (s *retractionSteps) request(name, field string, content any) object {
	if id, found := s.sources[name]; found {
		return object{"source_id": id, field: content}
	}
	return object{"ingest_id": s.ingests[name], field: content}
}

func (s *retractionSteps) path(name string) string {
	return retractionsPath + "/" + s.retractions[name]
}

func (s *retractionSteps) retractSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` retracts `+quoted+`$`, func(by, name string) {
		if made := s.act(s.as(by), http.MethodPost, retractionsPath, s.request(name, "reason", retractionReason)); !s.ignored {
			s.retractions[name] = made.text("id")
			s.expect(made, "status", "applied", "reason", retractionReason, "created_by.id", s.as(by).id)
			s.expect(s.get(s.as(by), retractionsPath), "items.0.id", made.text("id"))
		}
	})
	sc.Step(`^`+quoted+` previews retracting `+quoted+`$`, func(by, name string) {
		s.preview = s.act(s.as(by), http.MethodPost, retractionsPath, s.request(name, "preview", true))
	})
	sc.Step(`^`+quoted+` asks for the retraction '(.*)'$`, func(by, body string) {
		s.act(s.as(by), http.MethodPost, retractionsPath, []byte(strings.ReplaceAll(body, "Bad", s.ingests["Bad"])))
	})
	sc.Step(`^`+quoted+` reads the retraction of `+quoted+`$`, func(by, name string) { s.act(s.as(by), http.MethodGet, s.path(name), nil) })
	sc.Step(`^`+quoted+` undoes the retraction of `+quoted+`$`, func(by, name string) { s.act(s.as(by), http.MethodDelete, s.path(name), nil) })
	sc.Step(`^the retraction of `+quoted+` is listed as undone by `+quoted+`$`, func(name, by string) {
		s.expect(s.get(s.reader(), retractionsPath+"?undone=true"),
			"total", 1, "items.0.id", s.retractions[name], "items.0.status", "undone", "items.0.undone_by.id", s.as(by).id)
	})
	made := func() []value {
		return s.events(s.as("admin"), "subject", s.ingests["Bad"], "type", "retraction.made.v1")
	}
	sc.Step(`^the history has no retraction$`, func() { s.require(made() == nil, "the history has %s", made()) })
	sc.Step(`^the history says that `+quoted+` retracted it, and why$`, func(by string) {
		s.require(len(made()) == 1, "the history has %s", made())
		s.expect(made()[0], "actor.id", s.as(by).id, "data.reason", retractionReason)
	})
}

func (s *retractionSteps) impactSteps(sc scenarioContext) {
	counts := []string{"objects", "objects_retracted", "objects_reverted", "values_lost", "values_regained"}
	sc.Step(`^the retraction counts (\d+) objects, (\d+) retracted and (\d+) reverted, and (\d+) values lost and (\d+) regained$`,
		func(objects, retracted, reverted, lost, regained int) {
			for i, want := range []int{objects, retracted, reverted, lost, regained} {
				s.expect(s.answer(), counts[i], want)
			}
		})
	sc.Step(`^the preview would lose `+quoted+` and regain `+quoted+`$`, func(lost, regained string) {
		s.expect(s.preview, "id", nil, "status", "preview", "values_lost", len(split(lost)), "values_regained", len(split(regained)),
			"lost", append([]string{}, split(lost)...), "regained", append([]string{}, split(regained)...))
	})
	sc.Step(`^its impact is the one that the preview gave$`, func() {
		for _, field := range slices.Concat(counts, []string{"investigations", "hypotheses", "reports", "alerts"}) {
			s.expect(s.answer(), field, s.preview.at(field))
		}
	})
	sc.Step(`^what relied on it is the investigation `+quoted+`, the hypothesis `+quoted+` and the published report$`, func(title, claim string) {
		impact := s.answer()
		s.expectList("investigations", column(impact.at("investigations").list(), "title"), []string{title})
		s.expectList("hypotheses", column(impact.at("hypotheses").list(), "title"), []string{claim})
		s.expectList("reports", column(impact.at("reports").list(), "id"), column(where(s.reports(), "status", "published"), "id"))
		s.expect(impact, "investigations.0.id", s.investigation.id, "hypotheses.0.investigation_id", s.investigation.id,
			"investigations.0.objects", 1, "hypotheses.0.objects", 1, "reports.0.objects", 1, "alerts", "[]")
	})
	sc.Step(`^the retraction names (\d+) investigations? and (\d+) reports?$`, func(investigations, reports int) {
		impact := s.answer()
		s.require(len(impact.at("investigations").list()) == investigations && len(impact.at("reports").list()) == reports, "it is %s", impact)
	})
}

const (
	workspaceOverTAXII = taxiiRoot + "collections/workspace/objects/"
	blockedDomains     = "/api/blocklist?kind=domain"
)

func (s *retractionSteps) workspaceSteps(sc scenarioContext) {
	sc.Step(`^the live values are `+quoted+`$`, func(want string) {
		s.expectSet("the live values", column(where(s.lookUpAll(s.reader(), s.values), "live", "true"), "value"), split(want))
		s.expectList("the blocklist", strings.Fields(s.text(s.reader(), blockedDomains)), split(want))
	})
	sc.Step(`^the workspace and TAXII list `+quoted+`$`, func(names string) {
		s.expectSet("the workspace", column(s.all(s.reader(), "/api/objects"), "object.id"), s.objectIDs(names))
		s.expectSet("TAXII", column(s.get(s.reader(), workspaceOverTAXII).at("objects").list(), "id"), s.objectIDs(names))
	})
	sc.Step(`^`+quoted+` still opens, as retracted$`, func(name string) {
		s.expect(s.get(s.reader(), objectPath(s.objects[name])), "object.name", name, "retracted", true)
	})
	sc.Step(`^`+quoted+` still tags `+quoted+`$`, func(by, name string) {
		s.call(s.as(by), http.MethodPut, objectPath(s.objects[name])+"/tags", object{"tags": []string{"planted"}}, http.StatusOK)
		s.expect(s.get(s.as(by), objectPath(s.objects[name])), "tags.0", "planted")
	})
	sc.Step(`^`+quoted+` is marked `+quoted+`$`, func(name, level string) {
		s.expect(s.get(s.reader(), objectPath(s.objects[name])), "tlp", level)
	})
}

func (s *retractionSteps) flagSteps(sc scenarioContext) {
	sc.Step(`^the retracted evidence is `+quoted+`, beside `+quoted+`$`, func(retracted, sound string) {
		evidence := s.all(s.reader(), s.investigation.path()+"/evidence")
		nodes := s.get(s.reader(), s.investigation.graph()).at("nodes").list()
		for flag, names := range map[string]string{"true": retracted, "false": sound} {
			s.expectSet("the evidence", column(where(evidence, "retracted", flag), "object.id"), s.objectIDs(names))
		}
		s.expectSet("the graph", column(where(nodes, "data.retracted", "true"), "id"), s.objectIDs(retracted))
	})
	sc.Step(`^of the hypotheses only `+quoted+` is flagged$`, func(titles string) {
		flagged := where(s.get(s.reader(), s.investigation.path()).at("hypotheses").list(), "retracted_evidence", "true")
		s.expectList("the flagged", column(flagged, "title"), split(titles))
		for _, h := range flagged {
			path := s.investigation.path() + "/hypotheses/" + h.text("id")
			s.expect(s.call(s.investigation.owner, http.MethodPatch, path, object{"title": h.text("title")}, http.StatusOK), "retracted_evidence", true)
		}
	})
	sc.Step(`^the timeline's newest item is by `+quoted+`, and reads `+quoted+`$`, func(by, summary string) {
		s.expect(s.get(s.reader(), s.investigation.path()+"/timeline").at("items.0"),
			"actor.id", s.as(by).id, "summary", summary, "target_type", "retraction", "target_id", s.retractions["Bad"])
	})
	sc.Step(`^the gaps begin with `+quoted+`, each naming `+quoted+`$`, func(rules, name string) {
		s.hearSuccess(s.investigation.owner, s.job)
		gaps := s.get(s.investigation.owner, s.jobPath()).at("result.gaps").list()[:len(split(rules))]
		s.expectSet("the gaps", column(gaps, "rule_id"), split(rules))
		for _, gap := range gaps {
			s.expect(gap, "affected_nodes", s.objectIDs(name))
			s.require(strings.Contains(gap.text("description"), name), "the gap is %s", gap)
		}
	})
}

// reports are newest first.
func (s *retractionSteps) reports() []value { return s.all(s.reader(), reportsPath) }

func (s *retractionSteps) text(by *caller, path string) string {
	s.act(by, http.MethodGet, path, nil)
	s.succeeds()
	return string(s.last.Body)
}

func reportForms(report value) (paths []string) {
	for _, format := range []string{"json", "markdown", "html", "stix"} {
		paths = append(paths, reportsPath+"/"+report.text("id")+"?format="+format)
	}
	return paths
}

func (s *retractionSteps) reportSteps(sc scenarioContext) {
	sc.Step(`^of the reports only the published one is flagged, and its Markdown still has its hash$`, func() {
		for _, listed := range s.reports() {
			path, published := reportsPath+"/"+listed.text("id"), listed.text("status") == "published"
			s.expect(listed, "retracted_evidence", published)
			s.expect(s.get(s.reader(), path), "retracted_evidence", published)
			if published {
				s.expect(listed, "sha256", sampleHashes([]byte(s.text(s.reader(), path+"?format=markdown")))["sha256"])
			}
		}
	})
	sc.Step(`^no form of the newest report tells of `+quoted+`$`, func(name string) {
		for _, path := range reportForms(s.reports()[0]) {
			form := s.text(s.reader(), path)
			for _, trace := range []string{name, s.objects[name], strings.ToLower(name) + ".example", strings.ToLower(name) + "[.]example"} {
				s.require(!strings.Contains(form, trace), "%s tells of %s: %s", path, trace, form)
			}
		}
	})
	sc.Step(`^the newest report's caveats say `+quoted+`$`, func(words string) {
		caveats := s.get(s.reader(), reportsPath+"/"+s.reports()[0].text("id")).text("sections.gaps_and_caveats")
		s.require(strings.Contains(caveats, words), "the caveats are %s", caveats)
	})
}

// readPaths are the reads that a retraction can change, but for the records of what happened.
func (s *retractionSteps) readPaths() []string {
	paths := []string{"/api/objects", "/api/objects?live=true", "/api/search?q=example", "/api/sources", retractionsPath, reportsPath, blockedDomains}
	for id := range maps.Values(s.objects) {
		paths = append(paths, objectPath(id), objectPath(id)+"/versions")
	}
	for _, text := range s.values {
		paths = append(paths, lookupPath+"?value="+text)
	}
	if record := s.investigation.path(); s.investigation.id != "" {
		paths = append(paths, record, record+"/evidence", record+"/bundle", s.investigation.graph())
	}
	for _, report := range s.reports() {
		paths = append(paths, reportForms(report)...)
	}
	return paths
}

func (s *retractionSteps) comparisonSteps(sc scenarioContext) {
	same := func(by *caller, path, query string) {
		got := s.text(by, path+query)
		s.require(got == s.noted[path], "%s answered\n%s\nand now answers\n%s", path+query, s.noted[path], got)
	}
	sc.Step(`^the answers are noted$`, func() {
		s.noted = map[string]string{}
		for _, path := range append(s.readPaths(), workspaceOverTAXII) {
			s.noted[path] = s.text(s.reader(), path)
		}
		s.notedAt = s.get(s.as("admin"), history+"?before=999999999999&limit=1").text("items.0.sequence")
	})
	sc.Step(`^the answers are as noted$`, func() {
		for path := range s.noted {
			same(s.reader(), path, "")
		}
	})
	sc.Step(`^`+quoted+` finds that the answers were as noted at that moment$`, func(by string) {
		for _, path := range s.readPaths() {
			if strings.Contains(path, "?") {
				same(s.as(by), path, "&as_of="+s.notedAt)
			} else {
				same(s.as(by), path, "?as_of="+s.notedAt)
			}
		}
	})
}

func (s *retractionSteps) crashSteps(sc scenarioContext) {
	var id string
	sc.Step(`^`+quoted+` has sent (\d+) indicators as the ingest `+quoted+`$`, func(by string, count int, name string) {
		s.bring(s.as(by), name, "", indicators(count))
	})
	sc.Step(`^`+quoted+` begins to retract `+quoted+`, and it is part done$`, func(by, name string) {
		sender, request := s.as(by), s.request(name, "reason", retractionReason)
		go func() { _, _ = sender.Do(s.ctx, http.MethodPost, retractionsPath, request) }() // the kill leaves it without an answer
		s.eventually("a step", func() bool {
			listed := s.get(sender, retractionsPath).at("items.0")
			id = listed.text("id")
			return listed.number("progress") > 0
		})
		s.retractions[name] = id
	})
	sc.Step(`^`+quoted+` soon finds it applied by a second attempt, with no step made twice$`, func(by string) {
		s.eventually("the retraction", func() bool { return s.get(s.as(by), retractionsPath).text("items.0.status") == "applied" })
		job := s.events(s.as("admin"), "subject", id, "type", "retraction.made.v1")[0].text("data.job_id")
		claims := s.events(s.as("admin"), "subject", job, "type", "job.claimed.v1")
		s.require(len(claims) == 2, "the job was claimed %d times", len(claims))
		var last float64
		for _, step := range s.events(s.as("admin"), "subject", id, "type", "retraction.applied.v1") {
			s.require(step.number("data.first") > last, "%s starts at or before %v", step, last)
			last = step.number("data.last")
		}
	})
}

// retract takes back a new ingest, which is evidence and may hold another version of what is there.
func (r *replayWorker) retract() {
	version := r.sign()
	version["id"], version["modified"] = r.some("object"), fmt.Sprintf("2024-%02d-04T00:00:00.000Z", 1+r.dice.IntN(12))
	receipt := r.doAs(r.feed, http.MethodPost, "/ingest?investigation_id="+r.some("investigation"), []object{version, r.sign()})
	r.keep("ingest", receipt, "ingest_id")
	r.keep("retraction", r.post(retractionsPath, object{"ingest_id": receipt.text("ingest_id"), "reason": r.word()}), "id")
}

func (r *replayWorker) undoRetraction() {
	r.do(http.MethodDelete, retractionsPath+"/"+r.some("retraction"), nil)
}
