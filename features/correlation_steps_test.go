package features

import (
	"net/http"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

type correlationSteps struct {
	*world
	// before is the graph, and held the size of the workspace, before the latest job; heard is what it said.
	before   value
	held     int
	heard    []message
	grouping string
}

func (w *world) StepsCorrelation(sc scenarioContext) {
	s := &correlationSteps{world: w}
	sc.Step(`^these objects have arrived:$`, s.arrive)
	sc.Step(`^`+quoted+` builds from the seeds `+quoted+`$`, func(by, seeds string) { s.build(by, "auto", split(seeds)...) })
	sc.Step(`^`+quoted+` builds from the (\w+) seed `+quoted+`$`, func(by, kind, seed string) { s.build(by, kind, seed) })
	sc.Step(`^`+quoted+` builds from the first domain that it names$`, func(by string) {
		first := slices.IndexFunc(w.parcel.objects, func(o object) bool { return strings.HasPrefix(value{o}.text("pattern"), "[domain-name:") })
		s.build(by, "domain", strings.Split(value{w.parcel.objects[first]}.text("pattern"), "'")[1])
	})
	sc.Step(`^`+quoted+` asks for a build with '(.*)'$`, func(by, body string) {
		w.act(w.as(by), http.MethodPost, "/api/investigations/build", []byte(body))
	})
	sc.Step(`^`+quoted+` expands `+quoted+`$`, func(by, label string) { s.run(by, "/nodes/"+s.node(label).text("id")+"/expand") })
	sc.Step(`^`+quoted+` materializes the graph$`, func(by string) { s.run(by, "/materialize") })
	sc.Step(`^`+quoted+` takes `+quoted+` out of the graph$`, func(by, label string) {
		w.call(w.as(by), http.MethodDelete, w.investigation.path()+"/evidence/"+s.node(label).text("id"), nil, http.StatusNoContent)
	})

	holding := func(domain string, properties ...any) {
		sent := indicator(append(properties, "pattern", "[domain-name:value = '"+domain+"']")...)
		w.call(w.reader(), http.MethodPost, "/ingest", sent, http.StatusOK)
	}
	sc.Step(`^an indicator of `+quoted+` arrives, stamped as suggested$`, func(domain string) {
		holding(domain, "x_platform_investigation_id", w.investigation.id, "x_platform_investigation_origin", "sensor", "x_platform_investigation_link_type", "suggested")
	})
	sc.Step(`^an amber indicator of `+quoted+` has arrived$`, func(domain string) { holding(domain, "labels", []string{"tlp:amber"}) })
	sc.Step(`^the match stays suggested, and is joined to the seed$`, func() {
		w.expect(s.node("Beacon"), "data.link_type", "suggested", "data.stix_confidence", nil)
		w.expect(s.graph(), "edges.0.target", s.node("Beacon").text("id"))
	})
	sc.Step(`^nothing in the green export mentions `+quoted+`$`, func(secret string) {
		export := w.get(w.investigation.owner, w.investigation.path()+"/bundle?tlp=green").String()
		w.require(!strings.Contains(export, secret), "the export is %s", export)
	})

	sc.Step(`^the graph's nodes are `+quoted+`$`, func(labels string) {
		w.expectSet("nodes", column(s.graph().at("nodes").list(), "data.label"), split(labels))
	})
	sc.Step(`^the graph shows the (\S+) `+quoted+` as (inferred|suggested)$`, func(kind, label, linkType string) {
		node := s.node(label)
		w.expect(node, "type", kind, "data.link_type", linkType, "data.platform", "platform")
		w.require(node.number("data.stix_confidence") > 0, "%s has no confidence", node)
	})
	sc.Step(`^the node `+quoted+` keeps its origin `+quoted+`$`, func(label, origin string) { w.expect(s.node(label), "data.platform", origin) })
	sc.Step(`^an edge `+quoted+` leads from `+quoted+` to `+quoted+`$`, func(relation, source, target string) {
		edges := where(where(s.graph().at("edges").list(), "source", s.node(source).text("id")), "target", s.node(target).text("id"))
		w.require(slices.Contains(column(edges, "relation"), relation), "the edges are %v", edges)
	})
	sc.Step(`^the investigation was opened by one event$`, func() {
		opened := w.events(w.as("admin"), "subject", w.investigation.id, "type", "investigation.created")
		w.require(len(opened) == 1, "it was opened by %v", opened)
	})
	sc.Step(`^the job added (\d+) nodes and (\d+) edges$`, func(nodes, edges int) { w.expect(s.result(), "added_nodes", nodes, "added_edges", edges) })
	sc.Step(`^the graph has grown by what the job says, with a result for each new node$`, s.grew)
	sc.Step(`^the workspace has gained (\d+) objects, one of them the grouping, and the graph only that grouping$`, s.materialized)
	sc.Step(`^the workspace has gained nothing, and the grouping is the same$`, func() {
		w.expect(s.result(), "objects_written", 0, "grouping_id", s.grouping)
		w.require(s.workspace() == s.held, "the workspace grew")
	})
	sc.Step(`^what was written is standard STIX$`, func() {
		grouping := w.get(w.reader(), objectPath(s.grouping)).at("object")
		w.expect(grouping, "context", "investigation-context")
		for _, id := range append(grouping.at("object_refs").list(), value{s.grouping}) {
			w.expectStandard([]byte(w.get(w.reader(), objectPath(id.String())).text("object")))
		}
	})
}

func (s *correlationSteps) arrive(table *godog.Table) {
	var objects []object
	ids := map[string]string{}
	for _, row := range rows(table) {
		o := dated(row["type"], "name", row["name"])
		if row["type"] == "indicator" {
			o = indicator("name", row["name"], "pattern", row["holds"])
		} else if row["holds"] != "" {
			o["external_references"] = []object{{"source_name": "catalogue", "external_id": row["holds"]}}
		}
		for property, cell := range map[string]string{"x_platform_investigation_origin": "origin", "x_platform_investigation_id": "investigation"} {
			if row[cell] != "" {
				o[property] = row[cell]
			}
		}
		objects, ids[row["name"]] = append(objects, o), idOf(o)
	}
	for _, row := range rows(table) {
		if row["points to"] != "" {
			relation := map[bool]string{true: "indicates", false: "uses"}[row["type"] == "indicator"]
			objects = append(objects, dated("relationship", "relationship_type", relation, "source_ref", ids[row["name"]], "target_ref", ids[row["points to"]]))
		}
	}
	s.call(s.reader(), http.MethodPost, "/ingest", objects, http.StatusOK)
}

// startBuild makes the new investigation and its job the scenario's.
func (w *world) startBuild(by, kind string, values ...string) {
	var seeds []object
	for _, seed := range values {
		seeds = append(seeds, object{"type": kind, "value": seed})
	}
	started := w.call(w.as(by), http.MethodPost, "/api/investigations/build", object{"seeds": seeds}, http.StatusAccepted)
	w.investigation, w.job = investigation{id: started.text("investigation_id"), owner: w.as(by)}, started.text("job_id")
}

// hearSuccess follows a job to its end, and returns all that it said.
func (w *world) hearSuccess(by *caller, jobID string) []message {
	heard := w.follow(by, "/api/jobs/"+jobID+"/stream", "").rest()
	w.require(len(heard) > 0, "the stream said nothing")
	w.expect(heard[len(heard)-1].data, "type", "done", "status", "success")
	return heard
}

func (s *correlationSteps) build(by, kind string, values ...string) {
	s.startBuild(by, kind, values...)
	s.heard = s.hearSuccess(s.as(by), s.job)
	s.expect(s.result(), "investigation_id", s.investigation.id)
}

func (s *correlationSteps) run(by, route string) {
	s.before, s.held = s.graph(), s.workspace()
	started := s.call(s.as(by), http.MethodPost, "/api/investigations/"+s.investigation.id+route, nil, http.StatusAccepted)
	s.heard = s.hearSuccess(s.as(by), started.text("job_id"))
}

func (s *correlationSteps) result() value { return s.heard[len(s.heard)-1].data.at("result") }

func (s *correlationSteps) graph() value {
	return s.get(s.investigation.owner, s.investigation.graph())
}

func (s *correlationSteps) workspace() int {
	return int(s.get(s.reader(), "/api/objects?page_size=1").number("total"))
}

func (s *correlationSteps) node(label string) value {
	nodes := where(s.graph().at("nodes").list(), "data.label", label)
	s.require(len(nodes) == 1, "%d nodes are labelled %q", len(nodes), label)
	return nodes[0]
}

// gained lists the ids of the nodes or edges that the latest job added.
func (s *correlationSteps) gained(part string) []string {
	old := column(s.before.at(part).list(), "id")
	return slices.DeleteFunc(column(s.graph().at(part).list(), "id"), func(id string) bool { return slices.Contains(old, id) })
}

func (s *correlationSteps) grew() {
	nodes := s.gained("nodes")
	s.require(len(nodes) > 0, "the graph has not grown")
	s.expect(s.result(), "added_nodes", len(nodes), "added_edges", len(s.gained("edges")))
	var announced []string
	for _, m := range s.heard {
		if m.data.text("type") == "result" {
			announced = append(announced, m.data.text("result.node_id"))
		}
	}
	s.expectSet("announced nodes", announced, nodes)
}

func (s *correlationSteps) materialized(count int) {
	s.grouping = s.result().text("grouping_id")
	s.expect(s.result(), "objects_written", count)
	s.require(s.workspace() == s.held+count, "the workspace went from %d to %d", s.held, s.workspace())
	s.expectList("new nodes", s.gained("nodes"), []string{s.grouping})
	others := slices.DeleteFunc(s.graph().at("edges").list(), func(edge value) bool { return edge.text("source") == s.grouping })
	s.expectSet("edges", column(others, "id"), column(s.before.at("edges").list(), "id"))
}
