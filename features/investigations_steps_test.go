package features

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
)

const investigations = "/api/analysis/investigations"

type investigation struct {
	id    string
	owner *caller
}

func (i investigation) path() string  { return investigations + "/" + i.id }
func (i investigation) graph() string { return "/api/investigations/" + i.id + "/graph" }

func (w *world) StepsInvestigations(sc scenarioContext) {
	edit := func(by *caller, changes object) { w.act(by, http.MethodPatch, w.investigation.path(), changes) }
	var etag string

	sc.Step(`^`+quoted+` opens the investigation `+quoted+`$`, func(by, title string) { w.openInvestigation(w.as(by), title) })
	sc.Step(`^`+quoted+` moves the investigation to `+quoted+`$`, func(by, status string) { edit(w.as(by), object{"status": status}) })
	sc.Step(`^`+quoted+` makes `+quoted+` its members?$`, func(by, names string) { edit(w.as(by), object{"members": append([]string{}, w.idsOf(names)...)}) })
	sc.Step(`^`+quoted+` links the investigation to the campaign `+quoted+`$`, func(by, id string) { edit(w.as(by), object{"campaign_ids": []string{id}}) })
	sc.Step(`^`+quoted+` notes which version of the investigation they read$`, func(by string) {
		w.act(w.as(by), http.MethodGet, w.investigation.path(), nil)
		etag = w.last.Header.Get("ETag")
		w.require(etag != "", "the read has no ETag")
	})
	sc.Step(`^the investigation's (\w+) is `+quoted+`$`, func(field, want string) {
		w.expect(w.get(w.investigation.owner, w.investigation.path()), field, want)
	})
	sc.Step(`^it has a random UUID, and `+quoted+` owns it$`, func(owner string) {
		v4 := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
		w.require(v4.MatchString(w.investigation.id), "the id is %s", w.investigation.id)
		w.expect(w.answer(), "owner_id", w.as(owner).id, "tenant_id", w.as(owner).tenant, "evidence_count", 0,
			"campaign_ids", "[]", "hypotheses", "[]", "notes", "[]", "indicators", "[]", "observables", "[]")
	})
	sc.Step(`^`+quoted+` lists the investigations `+quoted+`(?: with `+quoted+`)?$`, func(by, titles, query string) {
		summaries := w.get(w.as(by), investigations+"?"+query).at("items").list()
		w.expectList("titles", column(summaries, "title"), split(titles))
		for _, summary := range summaries {
			w.require(!slices.ContainsFunc([]string{"hypotheses", "notes", "indicators", "observables"}, summary.has), "a summary has the lists: %s", summary)
		}
	})

	w.deeds["open an investigation"] = func(by *caller) { w.openInvestigation(by, "Untitled") }
	w.deed("list the investigations", http.MethodGet, investigations, nil)
	w.deeds["read the investigation"] = func(by *caller) { w.act(by, http.MethodGet, w.investigation.path(), nil) }
	w.deeds["rename the investigation"] = func(by *caller) { edit(by, object{"title": "Renamed"}) }
	w.deeds["rename that version"] = func(by *caller) { edit(by.with("If-Match", etag), object{"title": unique("Renamed")}) }
	w.deeds["delete the investigation"] = func(by *caller) { w.act(by, http.MethodDelete, w.investigation.path(), nil) }
	w.deeds["delete that version"] = func(by *caller) { w.act(by.with("If-Match", etag), http.MethodDelete, w.investigation.path(), nil) }
}

func (w *world) StepsEvidence(sc scenarioContext) {
	evidence := func() string { return w.investigation.path() + "/evidence" }
	item := func() string { return evidence() + "/" + url.PathEscape(w.parcel.id()) }

	sc.Step(`^`+quoted+` relinks it as `+quoted+`$`, func(by, linkType string) { w.act(w.as(by), http.MethodPatch, item(), object{"link_type": linkType}) })
	sc.Step(`^the evidence shows it as `+quoted+`$`, func(linkType string) {
		w.expect(w.evidenceOf(w.parcel.id()), "link_type", linkType)
		w.expectFields(w.evidenceOf(w.parcel.id()), "object", "origin", "stix_confidence", "information_credibility", "campaign_ids", "filed_at")
	})
	sc.Step(`^the evidence shows it in the campaign `+quoted+`$`, func(id string) { w.expect(w.evidenceOf(w.parcel.id()), "campaign_ids", []string{id}) })
	sc.Step(`^the evidence has (\d+) items?(?: with `+quoted+`)?$`, func(count int, query string) {
		w.expect(w.get(w.investigation.owner, evidence()+"?"+query), "total", count)
	})
	sc.Step(`^the investigation names (\d+) indicators? and (\d+) observables?$`, func(indicators, observables int) {
		read := w.get(w.investigation.owner, w.investigation.path())
		w.require(len(read.at("indicators").list()) == indicators && len(read.at("observables").list()) == observables, "it is %.900s", read)
	})

	w.deeds["read the evidence"] = func(by *caller) { w.act(by, http.MethodGet, evidence(), nil) }
	w.deeds["file it"] = func(by *caller) { w.act(by, http.MethodPost, evidence(), object{"object_id": w.parcel.id()}) }
	w.deeds["unfile it"] = func(by *caller) { w.act(by, http.MethodDelete, item(), nil) }
}

func (w *world) StepsGraph(sc scenarioContext) {
	author := dated("identity", "name", "Example CERT")
	sign, malware := indicator("created_by_ref", idOf(author)), dated("malware", "name", "Nightjar")
	address := stixObject("ipv4-addr", "value", "192.0.2.7")
	relationship := dated("relationship", "relationship_type", "indicates", "source_ref", idOf(sign), "target_ref", idOf(malware))
	cast := map[string]object{
		"an indicator": sign, "its author": author, "a malware": malware, "their relationship": relationship, "an address": address,
		"a domain that resolves to it": stixObject("domain-name", "value", "bad.example", "resolves_to_refs", []string{idOf(address)}),
	}
	graph := func(query string) value { return w.get(w.investigation.owner, w.investigation.graph()+query) }

	sc.Step(`^`+quoted+` files (.+)$`, func(by, names string) {
		var objects []object
		for _, name := range split(names) {
			w.require(cast[name] != nil, "no object is called %q", name)
			objects = append(objects, cast[name])
		}
		w.parcel = bundleOf(objects...)
		w.send(w.as(by), w.investigation.id)
	})
	sc.Step(`^`+quoted+` sees (\d+) nodes? and (\d+) (relationship )?edges? in the graph$`, func(by string, nodes, edges int, onlyRelationships string) {
		read := w.get(w.as(by), w.investigation.graph())
		ids := column(read.at("edges").list(), "id")
		if onlyRelationships != "" {
			filed := column(w.all(w.as(by), w.investigation.path()+"/evidence?type=relationship"), "object.id")
			ids = slices.DeleteFunc(ids, func(id string) bool { return !slices.Contains(filed, id) })
		}
		w.require(len(read.at("nodes").list()) == nodes && len(ids) == edges, "%d nodes and %d edges: %.900s", len(read.at("nodes").list()), len(ids), read)
		w.expect(read, "truncated", false)
	})
	sc.Step(`^the edge is that relationship, from the indicator to the malware$`, func() {
		edge := graph("").at("edges.0")
		w.expect(edge, "id", idOf(relationship), "source", idOf(sign), "target", idOf(malware), "relation", "indicates", "platform", "external", "link_type", "confirmed")
		w.require(edge.number("confidence") > 0 && edge.number("confidence") <= 1, "the edge is %s", edge)
	})
	sc.Step(`^the graph has an? (\S+) labelled `+quoted+`, from `+quoted+`$`, func(kind, label, origin string) {
		nodes := where(graph("").at("nodes").list(), "type", kind)
		w.require(len(nodes) == 1, "the nodes of that type are %s", nodes)
		w.expect(nodes[0], "data.label", label, "data.platform", origin)
		w.expectFields(nodes[0].at("data"), "link_type", "stix_confidence")
	})
	sc.Step(`^a graph limited to (\d+) nodes says that it is truncated$`, func(limit int) {
		read := graph("?limit=" + strconv.Itoa(limit))
		w.expect(read, "truncated", true)
		w.require(len(read.at("nodes").list()) == limit, "the graph is %.900s", read)
	})

	w.deeds["read the graph"] = func(by *caller) { w.act(by, http.MethodGet, w.investigation.graph(), nil) }
}

func (w *world) openInvestigation(by *caller, title string) {
	if opened := w.act(by, http.MethodPost, investigations, object{"title": title, "description": "What happened?"}); opened.has("id") {
		w.investigation = investigation{id: opened.text("id"), owner: by}
	}
}

func (w *world) evidenceOf(id string) value {
	items := where(w.all(w.investigation.owner, w.investigation.path()+"/evidence"), "object.id", id)
	w.require(len(items) == 1, "%s is in the evidence %d times", id, len(items))
	return items[0]
}
