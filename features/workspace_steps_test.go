package features

import (
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/cucumber/godog"
)

type workspaceSteps struct {
	*world
	// names are what the scenario calls each object, by id.
	names map[string]string
}

func (w *world) StepsWorkspace(sc scenarioContext) {
	s := &workspaceSteps{world: w, names: map[string]string{}}
	sc.Step(`^`+quoted+` finds (\d+) objects? in the workspace$`, func(by string, count int) {
		w.expect(w.get(w.as(by), "/api/objects"), "total", count)
	})
	sc.Step(`^the workspace holds:$`, s.holds)
	sc.Step(`^these searches find:$`, s.searches)
	sc.Step(`^an indicator with the (\w+) pattern `+quoted+`$`, func(kind, pattern string) {
		w.parcel = bundleOf(indicator("pattern_type", kind, "pattern", pattern))
	})
	sc.Step(`^`+quoted+` sends these versions of one object, in turn:$`, s.sendVersions)
	sc.Step(`^its current version is `+quoted+`$`, func(name string) { w.expect(s.current(), "object.name", name) })
	sc.Step(`^it has (\d+) versions?$`, func(count int) { w.expect(w.get(w.reader(), objectPath(w.parcel.id())+"/versions"), "total", count) })
	sc.Step(`^its versions are `+quoted+`, each saying that `+quoted+` sent it, and when$`, func(names, sender string) {
		versions := w.all(w.reader(), objectPath(w.parcel.id())+"/versions")
		w.expectSet("versions", column(versions, "object.name"), split(names))
		for _, version := range versions {
			w.expectFields(version, "ingest_id", "received_at")
			w.expect(version, "actor.id", w.as(sender).id)
		}
	})
	sc.Step(`^`+quoted+` sees it linked to (\d+) investigations?$`, func(by string, count int) {
		links := w.get(w.as(by), objectPath(w.parcel.id())).at("links")
		w.require(links.raw != nil && len(links.list()) == count, "the links are %s", links)
	})
	sc.Step(`^objects with these markings have these levels:$`, s.levels)
	sc.Step(`^an indicator marked with a definition that has not arrived$`, func() {
		w.parcel = bundleOf(indicator("object_marking_refs", []string{"marking-definition--late"}))
	})
	sc.Step(`^that definition arrives, naming `+quoted+`$`, func(level string) {
		late := dated("marking-definition", "id", "marking-definition--late", "definition_type", "tlp", "definition", object{"tlp": level})
		w.call(w.reader(), http.MethodPost, "/ingest", late, http.StatusOK)
	})
	sc.Step(`^its level is `+quoted+`$`, func(level string) { w.expect(s.current(), "tlp", level) })

	w.deed("list the workspace", http.MethodGet, "/api/objects", nil)
	w.deeds["read the object"] = func(by *caller) { w.act(by, http.MethodGet, objectPath(w.parcel.id()), nil) }
}

func (s *workspaceSteps) current() value { return s.get(s.reader(), objectPath(s.parcel.id())) }

func (s *workspaceSteps) holds(table *godog.Table) {
	var objects []object
	for _, row := range rows(table) {
		o := s.holding(row["as"], row["value"])
		s.names[idOf(o)], objects = row["object"], append(objects, o)
	}
	s.parcel = bundleOf(objects...)
	s.send(s.reader(), "")
}

// holding is an object in which a value stands as described.
func (s *workspaceSteps) holding(as, text string) object {
	kind, detail, _ := strings.Cut(as, " ")
	switch kind {
	case "pattern":
		return indicator("pattern", text)
	case "yara":
		return indicator("pattern_type", "yara", "pattern", text)
	case "file":
		return stixObject("file", "hashes", object{detail: text})
	case "2.0":
		return dated("observed-data", "objects", object{"0": object{"type": detail, "value": text}})
	case "malware":
		name, description, _ := strings.Cut(text, ": ")
		return dated("malware", "name", name, "description", description)
	}
	return stixObject(kind, "value", text)
}

func (s *workspaceSteps) searches(table *godog.Table) {
	for _, row := range rows(table) {
		// A table trims its cells, so padding is written as ␣.
		query := url.Values{row["by"]: {strings.ReplaceAll(row["for"], "␣", " ")}}.Encode()
		var found []string
		for _, id := range column(s.all(s.reader(), "/api/objects?"+query), "object.id") {
			found = append(found, s.names[id])
		}
		s.expectSet(query, found, split(row["objects"]))
	}
}

func (s *workspaceSteps) sendVersions(by string, table *godog.Table) {
	base := stixObject("tool")
	for _, row := range rows(table) {
		version := maps.Clone(base)
		version["name"] = row["name"]
		if row["modified"] != "" {
			version["modified"] = row["modified"]
		}
		if row["label"] != "" {
			version["labels"] = []string{row["label"]}
		}
		s.parcel = bundleOf(version)
		s.send(s.as(by), "")
	}
}

func (s *workspaceSteps) levels(table *godog.Table) {
	for _, row := range rows(table) {
		s.parcel = s.marked(row["marked by"], split(row["marking"]))
		s.send(s.reader(), "")
		level := s.current().text("tlp")
		s.require(level == row["level"], "marked by %s %s, the level is %s, want %s", row["marked by"], row["marking"], level, row["level"])
		listed := where(s.all(s.reader(), "/api/objects?type=indicator"), "object.id", s.parcel.id())
		s.expectList("the level in the list", column(listed, "tlp"), []string{level})
	}
}

// marked is an indicator, followed by the definition of its marking if it needs one.
func (s *workspaceSteps) marked(by string, markings []string) parcel {
	var refs []string
	for _, id := range markings {
		refs = append(refs, "marking-definition--"+id)
	}
	definition := stixObject("marking-definition", "created", "2024-01-01T00:00:00.000Z")
	switch by {
	case "nothing":
		return bundleOf(indicator())
	case "id":
		return bundleOf(indicator("object_marking_refs", refs))
	case "granular id":
		return bundleOf(indicator("object_marking_refs", refs[:1], "granular_markings", []object{{"marking_ref": refs[1], "selectors": []string{"name"}}}))
	case "MISP label":
		return bundleOf(indicator("labels", markings))
	case "TLP 1.0 definition":
		maps.Copy(definition, object{"definition_type": "tlp", "definition": object{"tlp": markings[0]}})
	case "TLP 2.0 definition":
		definition["extensions"] = object{"extension-definition--60a3c5c5-0d10-413e-aab3-9e08dde9e88d": object{"extension_type": "property-extension", "tlp_2_0": markings[0]}}
	case "OpenCTI definition":
		maps.Copy(definition, object{"x_opencti_definition_type": "TLP", "x_opencti_definition": markings[0]})
	case "statement":
		maps.Copy(definition, object{"definition_type": "statement", "definition": object{"statement": markings[0]}})
	default:
		s.t.Fatalf("no way to mark by %q", by)
	}
	return bundleOf(indicator("object_marking_refs", []string{idOf(definition)}), definition)
}
