package features

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/intel/stix"
)

const (
	lookupPath    = "/api/lookup"
	allowlistPath = "/api/allowlist"
)

type valueSteps struct {
	*world
	// ids are those of the objects that were received, by name.
	ids map[string]string
	// entry is the latest of the allowlist.
	entry string
}

func (w *world) StepsValues(sc scenarioContext) {
	s := &valueSteps{world: w, ids: map[string]string{}}
	s.receiveSteps(sc)
	s.lookupSteps(sc)
	s.allowlistSteps(sc)
	s.searchSteps(sc)
	s.publicSteps(sc)
}

func (s *valueSteps) receiveSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` receives( as evidence)?:$`, func(by, filed string, table *godog.Table) {
		into := ""
		if filed != "" {
			into = s.investigation.id
		}
		for _, row := range rows(table) {
			s.parcel = bundleOf(s.described(row))
			s.send(s.as(by), into)
		}
	})
	sc.Step(`^`+quoted+` receives (\d+) revoked indicators of `+quoted+`$`, func(by string, count int, domain string) {
		revoked := make([]object, count)
		for i := range revoked {
			revoked[i] = ruleSighting(domain)
			revoked[i]["revoked"] = true
		}
		s.call(s.as(by), http.MethodPost, "/ingest", revoked, http.StatusOK)
	})
	sc.Step(`^`+quoted+` receives a tool `+quoted+` described in (\d+) distinct words$`, func(by, name string, count int) {
		tool := dated("tool", "name", name, "description", strings.Join(numbered("word%d", count), " "))
		s.call(s.as(by), http.MethodPost, "/ingest", tool, http.StatusOK)
	})
	sc.Step(`^`+quoted+` writes by hand( into the investigation)? '(.*)'$`, func(by, filed, body string) {
		path := "/api/objects"
		if filed != "" {
			path += "?investigation_id=" + s.investigation.id
		}
		s.act(s.as(by), http.MethodPost, path, []byte(body))
	})
	sc.Step(`^the written object has (.+)$`, func(fields string) {
		written := s.answer().at("object")
		s.expectFields(written, split(fields)...)
		s.expect(s.get(s.reader(), objectPath(written.text("id"))), "object", written)
	})
	sc.Step(`^`+quoted+` ingests the indicator of `+quoted+` by hand$`, func(by, text string) {
		held := s.get(s.as(by), objectPath(s.lookUp(by, text).text("indicators.0.id")))
		s.act(s.as(by), http.MethodPost, "/ingest", held.at("object").raw)
	})
	sc.Step(`^`+quoted+` gives `+quoted+` the tags `+quoted+`$`, func(by, name, tags string) {
		s.act(s.as(by), http.MethodPut, objectPath(s.ids[name])+"/tags", object{"tags": append([]string{}, split(tags)...)})
	})
	sc.Step(`^`+quoted+` gives `+quoted+` (\d+) tags$`, func(by, name string, count int) {
		s.act(s.as(by), http.MethodPut, objectPath(s.ids[name])+"/tags", object{"tags": numbered("tag-%d", count)})
	})
	sc.Step(`^`+quoted+` finds `+quoted+` tagged `+quoted+`$`, func(by, name, tags string) {
		want := append([]string{}, split(tags)...)
		s.expect(s.get(s.as(by), objectPath(s.ids[name])), "tags", want)
		s.expect(s.firstFor(by, name), "tags", want)
	})
}

func (s *valueSteps) lookupSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` looks these up:$`, func(by string, table *godog.Table) { s.looksUp(by, rows(table)) })
	sc.Step(`^`+quoted+` sends these indicators, and looks them up:$`, func(by string, table *godog.Table) {
		all := rows(table)
		var objects []object
		for _, row := range all {
			objects = append(objects, s.described(map[string]string{"name": "Of " + row["input"], "holds": row["holds"], "with": row["with"]}))
			delete(row, "holds")
			delete(row, "with")
		}
		s.parcel = bundleOf(objects...)
		s.send(s.as(by), "")
		s.looksUp(by, all)
	})
	sc.Step(`^`+quoted+` finds these values in text:$`, func(by string, table *godog.Table) {
		for _, row := range rows(table) {
			found := s.call(s.as(by), http.MethodPost, lookupPath, object{"text": row["text"]}, http.StatusOK)
			s.expectList(row["text"], column(found.at("items").list(), "value"), split(row["values"]))
		}
	})
	sc.Step(`^`+quoted+` soon finds that `+quoted+` is (\w+)$`, func(by, text, want string) {
		s.eventually(text+" to be "+want, func() bool {
			item := s.lookUp(by, text)
			return liveOrReason(item.at("indicators.0")) == want && item.text("live") == fmt.Sprint(want == "live")
		})
	})
	sc.Step(`^`+quoted+` finds `+quoted+` known since its first arrival$`, func(by, text string) {
		first := s.lookUp(by, text).at("indicators.0")
		var arrivals []time.Time
		for _, at := range column(s.all(s.as(by), objectPath(first.text("id"))+"/versions"), "received_at") {
			arrivals = append(arrivals, s.moment(at))
		}
		earliest := slices.MinFunc(arrivals, time.Time.Compare)
		s.require(len(arrivals) > 1 && s.moment(first.text("known_since")).Equal(earliest), "%s arrived at %v", first, arrivals)
	})
	sc.Step(`^`+quoted+` looks up (\d+) values at once$`, func(by string, count int) {
		s.act(s.as(by), http.MethodPost, lookupPath, object{"values": numbered("host-%d.example", count)})
	})
	sc.Step(`^the report advises blocking `+quoted+` but not `+quoted+`$`, func(wanted, unwanted string) {
		advice := undisguised(s.newestReport().read().text("sections.recommendations"))
		blocks := strings.Join(regexp.MustCompile(`.*block and hunt.*`).FindAllString(advice, -1), "\n")
		for _, text := range split(wanted) {
			s.require(strings.Contains(blocks, text), "%q is not to be blocked: %s", text, advice)
		}
		for _, text := range split(unwanted) {
			s.require(!strings.Contains(blocks, text), "%q is to be blocked: %s", text, advice)
		}
	})
}

func (s *valueSteps) allowlistSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` allows `+quoted+`(?: for (\d+) seconds)?$`, func(by, texts, seconds string) {
		request := object{"values": split(texts), "reason": "They are ours"}
		if span, err := time.ParseDuration(seconds + "s"); err == nil {
			request["expires_at"] = time.Now().Add(span)
		}
		s.entry = s.act(s.as(by), http.MethodPost, allowlistPath, request).text("id")
	})
	sc.Step(`^`+quoted+` imports a warninglist of type `+quoted+` with `+quoted+`$`, func(by, kind, texts string) {
		s.act(s.as(by), http.MethodPost, allowlistPath+"/import", object{
			"name": "Known services", "description": "", "version": 1, "type": kind, "list": split(texts),
			"matching_attributes": []string{"domain", "ip-dst"},
		})
	})
	sc.Step(`^the allowlist that `+quoted+` reads is `+quoted+`$`, func(by, want string) {
		var texts []string
		for _, entry := range s.all(s.as(by), allowlistPath) {
			s.expect(s.get(s.as(by), allowlistPath+"/"+entry.text("id")), "values", entry.at("values"), "reason", "They are ours")
			for _, text := range entry.at("values").list() {
				texts = append(texts, text.String())
			}
		}
		s.expectSet("the allowlist", texts, split(want))
	})
	s.deeds["remove the allowlist entry"] = func(by *caller) { s.act(by, http.MethodDelete, allowlistPath+"/"+s.entry, nil) }
}

// described is the object of a row. Rows of the same name are versions of one object.
func (s *valueSteps) described(row map[string]string) object {
	kind, name, holds := cmp.Or(row["type"], "indicator"), row["name"], withHashes(row["holds"])
	o := dated(kind, "name", name)
	switch {
	case kind == "indicator":
		o = indicator("name", name, "pattern", holds)
	case holds != "":
		o = stixObject(kind, "value", holds)
	}
	s.ids[name] = cmp.Or(s.ids[name], idOf(o))
	o["id"] = s.ids[name]
	if row["tlp"] != "" {
		level, err := stix.ParseTLP("tlp", row["tlp"])
		s.must(err)
		o["object_marking_refs"] = []string{level.MarkingID()}
	}
	maps.Copy(o, s.parse([]byte(cmp.Or(row["with"], "{}"))).fields())
	return o
}

// hashMention stands for the hash of a text, as in {md5 of hello}. A short hash is the start of the SHA-256.
var hashMention = regexp.MustCompile(`\{(md5|sha256|short hash) of ([^}]*)\}`)

func withHashes(text string) string {
	return hashMention.ReplaceAllStringFunc(text, func(mention string) string {
		parts := hashMention.FindStringSubmatch(mention)
		hashes := sampleHashes([]byte(parts[2]))
		return cmp.Or(hashes[parts[1]], hashes["sha256"][:12])
	})
}

func numbered(format string, count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return texts
}

func (s *valueSteps) moment(text string) time.Time {
	at, err := time.Parse(time.RFC3339, text)
	s.must(err)
	return at
}

func (s *valueSteps) lookUp(by, text string) value {
	return s.get(s.as(by), lookupPath+"?value="+url.QueryEscape(withHashes(text))).at("items.0")
}

func (w *world) lookUpAll(by *caller, inputs []string) []value {
	items := w.call(by, http.MethodPost, lookupPath, object{"values": inputs}, http.StatusOK).at("items").list()
	w.expectList("the inputs", column(items, "input"), inputs)
	return items
}

// looksUp asks for every row at once. A column is a field of the answer, but for "indicators" and "standing".
func (s *valueSteps) looksUp(by string, all []map[string]string) {
	var inputs, faults []string
	for _, row := range all {
		inputs = append(inputs, withHashes(row["input"]))
	}
	for i, item := range s.lookUpAll(s.as(by), inputs) {
		for field, want := range all[i] {
			got := item.text(field)
			switch field {
			case "indicators":
				got = s.listed(item)
			case "standing":
				got = standingOf(item, s.ids["Of "+all[i]["input"]])
			}
			if got != withHashes(want) {
				faults = append(faults, fmt.Sprintf("%s is %q, want %q, in %.500s", field, got, want, item))
			}
		}
	}
	s.require(faults == nil, "%s", strings.Join(faults, "\n"))
}

func (s *valueSteps) listed(item value) string {
	var entries []string
	for name, id := range s.ids {
		if where(item.at("indicators").list(), "id", id) != nil {
			entries = append(entries, name+" "+standingOf(item, id))
		}
	}
	slices.Sort(entries)
	return strings.Join(entries, ", ")
}

// standingOf says what an item of a look-up tells of one indicator.
func standingOf(item value, id string) string {
	for _, entry := range where(item.at("indicators").list(), "id", id) {
		switch relation, state := entry.text("relation"), liveOrReason(entry); {
		case relation == "related":
			return relation
		case state != "null":
			return relation + " " + state
		}
	}
	if item.number("objects") > 0 {
		return "searchable"
	}
	return "unknown"
}

func liveOrReason(entry value) string {
	if entry.text("live") == "true" {
		return "live"
	}
	return entry.text("reason")
}
