package features

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/cucumber/godog"
	"github.com/google/uuid"

	"github.com/custody/custody/internal/intel/stix"
)

const (
	taxiiRoot      = "/taxii2/api/"
	taxiiWorkspace = taxiiRoot + "collections/workspace/"
	taxiiType      = "application/taxii+json;version=2.1"
)

type taxiiSteps struct {
	*world
	ids map[string]string
	// reached is the last date added that each caller has seen in each collection.
	reached map[string]string
	status  value
}

func (w *world) StepsTAXII(sc scenarioContext) {
	s := &taxiiSteps{world: w, ids: map[string]string{}, reached: map[string]string{}}
	s.pollSteps(sc)
	s.addSteps(sc)
	sc.Step(`^a TAXII key `+quoted+`(?: up to (\w+))?$`, func(name, level string) {
		request := object{"scopes": []string{"taxii"}}
		if level != "" {
			request["max_tlp"] = level
		}
		w.addKey(name, "", request)
		w.callers[name] = s.signed(name, "Basic")
	})
	sc.Step(`^`+quoted+` shares `+quoted+`$`, func(by, names string) {
		w.call(w.as(by), http.MethodPost, "/ingest", s.envelope(names), http.StatusOK)
	})
	sc.Step(`^TAXII admits `+quoted+` by `+quoted+`$`, func(name, schemes string) {
		for _, scheme := range split(schemes) {
			w.expect(w.get(s.signed(name, scheme), taxiiWorkspace), "can_read", true, "can_write", name == "script")
		}
	})
	sc.Step(`^`+quoted+` gets from discovery to every read of `+quoted+`, with and without the final slash$`, s.discovers)
	sc.Step(`^TAXII answers so:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			method, path, _ := strings.Cut(row["request"], " ")
			status, _ := strconv.Atoi(row["status"])
			body, header := s.ask(w.as(row["caller"]), method, taxiiRoot+path, status)
			w.expect(body, "http_status", status, "title", http.StatusText(status))
			w.require(strings.Contains(body.text("description"), row["naming"]), "%s does not name %q", body, row["naming"])
			w.require(strings.HasPrefix(header.Get("WWW-Authenticate"), "Basic ") == (status == http.StatusUnauthorized), "challenged with %v", header)
		}
	})
	sc.Step(`^a client of TAXII 2.0 is told that `+quoted+` cannot be answered so$`, func(by string) {
		s.ask(w.as(by).with("Accept", "application/vnd.oasis.taxii+json; version=2.0"), http.MethodGet, taxiiRoot, http.StatusNotAcceptable)
	})
	sc.Step(`^the collections of `+quoted+` are `+quoted+`$`, func(by, titles string) {
		listed := w.get(w.as(by), taxiiRoot+"collections/").at("collections").list()
		w.expectList("collections", column(listed, "title"), split(titles))
		for _, one := range listed {
			w.expect(one, "can_write", by != "partner")
			w.expect(value{object{"read": w.get(w.as(by), taxiiRoot+"collections/"+one.text("id")).raw}}, "read", one.raw)
		}
	})
	sc.Step(`^the investigation's collection is refused to `+quoted+` with (\d+), `+quoted+` with (\d+) and `+quoted+` with (\d+)$`,
		func(a string, first int, b string, second int, c string, third int) {
			for by, status := range map[string]int{a: first, b: second, c: third} {
				for _, path := range []string{"", "manifest/", "objects/", "objects/x/", "objects/x/versions/"} {
					s.ask(w.as(by), http.MethodGet, s.collection("investigation")+path, status)
				}
			}
		})
	sc.Step(`^for `+quoted+`, `+quoted+` might never have arrived$`, s.hides)
}

func (s *taxiiSteps) addSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` adds `+quoted+` to the (workspace|investigation)'s collection$`, func(by, names, to string) {
		s.status = s.call(s.as(by).with("Content-Type", taxiiType), http.MethodPost, s.collection(to)+"objects", s.envelope(names), http.StatusAccepted)
	})
	sc.Step(`^the status is complete with (\d+) successes and (\d+) failure, as `+quoted+` reads again and the receipt says$`, func(good, bad int, by string) {
		for _, status := range []value{s.status, s.get(s.as(by), taxiiRoot+"status/"+s.status.text("id"))} {
			s.expect(status, "status", "complete", "total_count", good+bad, "success_count", good, "failure_count", bad, "pending_count", 0,
				"successes.0.id", s.ids["a"], "successes.0.version", "2024-01-01T00:00:00.000Z")
			s.require(len(status.at("successes").list()) == good && len(status.at("failures").list()) == bad, "the lists of %s", status)
			s.expectFields(status.at("failures.0"), "id", "version", "message")
		}
		s.expect(s.get(s.as(by), "/ingest/"+s.status.text("id")), "unfiled", good, "rejected", bad)
	})
	sc.Step(`^the status is pending for (\d+) objects$`, func(n int) {
		s.expect(s.status, "status", "pending", "total_count", n, "pending_count", n, "success_count", 0, "failure_count", 0)
	})
	sc.Step(`^`+quoted+` cannot read that status$`, func(by string) {
		s.ask(s.as(by), http.MethodGet, taxiiRoot+"status/"+s.status.text("id"), http.StatusNotFound)
	})
	sc.Step(`^`+quoted+` picks `+quoted+` as evidence$`, func(by, names string) {
		for _, name := range split(names) {
			s.act(s.as(by), http.MethodPost, s.investigation.path()+"/evidence", object{"object_id": s.ids[name]})
		}
	})
	sc.Step(`^`+quoted+` drops `+quoted+` from the evidence$`, func(by, name string) {
		s.act(s.as(by), http.MethodDelete, s.investigation.path()+"/evidence/"+s.ids[name], nil)
	})
}

func (s *taxiiSteps) collection(which string) string {
	if which == "" || which == "workspace" {
		return taxiiWorkspace
	}
	return taxiiRoot + "collections/" + s.investigation.id + "/"
}

// signed is the caller as a TAXII client, with its secret under a scheme of Authorization.
func (s *taxiiSteps) signed(name, scheme string) *caller {
	c := *s.as(name)
	secret := c.secret
	if strings.EqualFold(scheme, "Basic") {
		secret = base64.StdEncoding.EncodeToString([]byte("anyone:" + secret))
	}
	c.Client = s.server.Client().With("Authorization", scheme+" "+secret).With("Accept", taxiiType)
	return &c
}

// ask expects a status, in TAXII's media type.
func (s *taxiiSteps) ask(by *caller, method, path string, status int) (value, http.Header) {
	answer, err := by.Do(s.ctx, method, path, nil)
	s.must(err)
	s.must(answer.Decode(status, nil))
	s.require(answer.Header.Get("Content-Type") == taxiiType, "%s is %s", answer.Request, answer.Header.Get("Content-Type"))
	body, err := parse(answer.Body)
	s.must(err)
	return body, answer.Header
}

// taxiiObject has the groups of name=level@year#content:marking:marking, in which all but the name may be left out.
var taxiiObject = regexp.MustCompile(`^(\w+)(?:=(\w+))?(?:@(\d+))?(#\w+)?(.*)$`)

// object makes an indicator, or with a level a marking definition. Its label is its name, year and content.
func (s *taxiiSteps) object(text string) object {
	parts := taxiiObject.FindStringSubmatch(text)
	name, level, year, label := parts[1], parts[2], parts[3], parts[1]
	o := indicator("modified", cmp.Or(year, "2024")+"-01-01T00:00:00.000Z")
	switch {
	case level != "":
		o = stixObject("marking-definition", "created", "2020-01-01T00:00:00Z", "definition_type", "tlp", "definition", object{"tlp": level})
	case name == "address":
		o = stixObject("ipv4-addr", "value", "192.0.2.7")
	case name == "legacy":
		delete(o, "spec_version")
	case name == "broken":
		return object{"id": "note--" + uuid.NewString()}
	}
	if year != "" {
		label += "@" + year
	}
	o["id"], o["x_label"] = s.id(name, value{o}.text("type")), label+parts[4]
	var markings []string
	for _, marking := range strings.Split(parts[5], ":")[1:] {
		known, _ := stix.ParseTLP("marking", marking)
		markings = append(markings, cmp.Or(known.MarkingID(), s.id(marking, "marking-definition")))
	}
	if markings != nil {
		o["object_marking_refs"] = markings
	}
	return o
}

func (s *taxiiSteps) id(name, kind string) string {
	s.ids[name] = cmp.Or(s.ids[name], kind+"--"+uuid.NewString())
	return s.ids[name]
}

func (s *taxiiSteps) envelope(names string) []byte {
	var objects []object
	for _, name := range split(names) {
		objects = append(objects, s.object(name))
	}
	return encode(object{"objects": objects})
}

func (s *taxiiSteps) discovers(by, name string) {
	get := func(path string) value {
		with, _ := s.ask(s.as(by), http.MethodGet, path, http.StatusOK)
		bare, err := s.as(by).Open(s.ctx, http.MethodGet, strings.TrimSuffix(path, "/"), nil)
		s.must(err)
		s.must(bare.Body.Close())
		s.require(bare.Request.Response == nil, "%s is redirected without its slash", path)
		without, _ := s.ask(s.as(by), http.MethodGet, strings.TrimSuffix(path, "/"), http.StatusOK)
		s.require(with.String() == without.String(), "%s is %s, but without its slash %s", path, with, without)
		return with
	}
	root := get("/taxii2/").text("api_roots.0")
	s.expect(get(root), "versions", []string{taxiiType}, "max_content_length", 256<<20)
	collection := root + "collections/" + get(root+"collections/").text("collections.0.id") + "/"
	s.expect(get(collection), "alias", "workspace", "media_types.0", "application/stix+json;version=2.1")
	s.expect(get(collection+"manifest/"), "objects.0.id", s.ids[name], "objects.0.version", "2024-01-01T00:00:00.000Z",
		"objects.0.media_type", "application/stix+json;version=2.1")
	for _, path := range []string{"objects/", "objects/" + s.ids[name] + "/"} {
		s.expect(get(collection+path), "objects", []object{s.object(name)}, "more", false, "type", nil)
	}
	s.expect(get(collection+"objects/"+s.ids[name]+"/versions/"), "versions", []string{"2024-01-01T00:00:00.000Z"})
}

func (s *taxiiSteps) hides(by, names string) {
	never, _ := s.ask(s.as(by), http.MethodGet, taxiiWorkspace+"objects/indicator--"+uuid.NewString(), http.StatusNotFound)
	for _, name := range split(names) {
		for _, path := range []string{"/", "/?match[version]=all", "/?match[version]=2024-01-01T00:00:00Z", "/versions/"} {
			body, _ := s.ask(s.as(by), http.MethodGet, taxiiWorkspace+"objects/"+s.ids[name]+path, http.StatusNotFound)
			s.expect(body, "description", never.text("description"))
		}
		s.finds(by, "", "", "match[version]=all&match[id]="+s.ids[name])
	}
}
