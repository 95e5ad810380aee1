package features

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/cucumber/godog"
	"github.com/google/uuid"
)

const destination = `( into the investigation| into an investigation that never was)?( without waiting)?`

type ingestSteps struct {
	*world
	// ingests are the ids of the receipts so far.
	ingests []string
}

func (w *world) StepsIngest(sc scenarioContext) {
	s := &ingestSteps{world: w}
	sc.Step(`^an indicator$`, func() { w.parcel = bundleOf(indicator()) })
	sc.Step(`^a bundle of (\d+) indicators$`, func(count int) { w.parcel = bundleOf(indicators(count)...) })
	sc.Step(`^indicators in the form of (.+)$`, s.inForm)
	sc.Step(`^the object:$`, func(text *godog.DocString) {
		w.parcel = parcel{[]byte(text.Content), []object{w.parse([]byte(text.Content)).fields()}}
	})
	sc.Step(`^the body '(.*)'$`, func(text string) { w.parcel = parcel{body: []byte(text)} })
	sc.Step(`^the entry '(.*)' between two indicators$`, func(entry string) {
		good := indicators(2)
		w.parcel = parcel{fmt.Appendf(nil, `{"type":"bundle","objects":[%s,%s,%s]}`, encode(good[0]), entry, encode(good[1])), good}
	})
	sc.Step(`^a grouping of (\d+) references$`, func(count int) {
		w.parcel = bundleOf(dated("grouping", "context", "investigation-context", "object_refs", column(values(indicators(count)), "id")))
	})
	sc.Step(`^`+quoted+` sends (it|it again|an indicator)`+destination+`$`, s.sends)

	sc.Step(`^the receipt counts (\d+) filed, (\d+) unfiled and (\d+) rejected$`, func(filed, unfiled, rejected int) {
		w.succeeds()
		w.expect(w.receipt, "status", "completed", "received", filed+unfiled+rejected, "filed", filed, "unfiled", unfiled, "rejected", rejected)
	})
	sc.Step(`^the receipt gives a cause for rejecting entry (\d+)$`, func(index int) {
		entry := w.receipt.at(fmt.Sprint("objects.", index))
		w.expect(entry, "index", index, "outcome", "rejected")
		w.expectFields(entry.at("warnings.0"), "code", "message")
	})
	sc.Step(`^the receipt (?:has no warning|warns `+quoted+`)$`, func(codes string) {
		w.require(w.receipt.at("objects.0.warnings").raw != nil, "the warnings are not a list: %s", w.receipt)
		w.expectSet("warnings", column(w.receipt.at("objects.0.warnings").list(), "code"), split(codes))
	})
	sc.Step(`^the receipt lists entries (\d+) to (\d+), in input order$`, s.listsEntries)
	sc.Step(`^the receipt lists (\d+) entr(?:y|ies)$`, func(count int) {
		w.require(len(w.receipt.at("objects").list()) == count, "the receipt is %.900s", w.receipt)
	})
	sc.Step(`^`+quoted+` reads the receipt(?: with `+quoted+`)?$`, func(by, query string) {
		w.receipt = w.act(w.as(by), http.MethodGet, w.receiptPath()+"?"+query, nil)
	})
	sc.Step(`^`+quoted+` waits for the ingest to complete$`, func(by string) {
		// Patience is for each step forward, since the whole takes as long as the machine is slow.
		for decided := -1.0; w.receipt.text("status") == "running" || decided < 0; decided = w.receipt.number("received") {
			w.eventually(fmt.Sprint("the ingest to go past ", decided, " entries"), func() bool {
				time.Sleep(100 * time.Millisecond)
				w.receipt = w.get(w.as(by), w.receiptPath()+"?limit=1")
				return w.receipt.text("status") != "running" || w.receipt.number("received") > decided
			})
		}
		w.expect(w.receipt, "status", "completed")
	})
	sc.Step(`^the receipt is the first one, (as a repeat|taken up again)$`, func(how string) {
		w.expect(w.receipt, "ingest_id", s.ingests[0], "repeat", how == "as a repeat")
	})
	sc.Step(`^the receipt is a new one$`, func() {
		w.expect(w.receipt, "repeat", false)
		w.require(!slices.Contains(s.ingests[:len(s.ingests)-1], w.receipt.text("ingest_id")), "the ingests are %s", s.ingests)
	})
	sc.Step(`^the refusal says where the body went wrong$`, func() {
		w.require(regexp.MustCompile(`(byte|line|column|offset|position) \d+`).Match(w.last.Body), "%s", w.last)
	})
	sc.Step(`^it is filed as `+quoted+`(?:, with origin `+quoted+`)?$`, s.isFiled)
	sc.Step(`^it is ingested unfiled$`, s.isUnfiled)
	sc.Step(`^(?:it reads|they read) back as sent$`, func() {
		for _, sent := range w.parcel.objects {
			w.expect(w.get(w.reader(), objectPath(idOf(sent))), "object", sent)
		}
	})

	w.deed("ingest an object", http.MethodPost, "/ingest", indicator())
	w.deeds["read the receipt"] = func(by *caller) { w.act(by, http.MethodGet, w.receiptPath(), nil) }
}

func (w *world) receiptPath() string { return "/ingest/" + w.receipt.text("ingest_id") }

func (w *world) parse(text []byte) value {
	v, err := parse(text)
	w.must(err)
	return v
}

func values(objects []object) (all []value) {
	for _, o := range objects {
		all = append(all, value{o})
	}
	return all
}

// send ingests the parcel, into an investigation if one is named.
func (w *world) send(by *caller, investigationID string) {
	path := "/ingest"
	if investigationID != "" {
		path += "?investigation_id=" + investigationID
	}
	w.receipt = w.act(by, http.MethodPost, path, w.parcel.body)
	w.job = w.receipt.text("job_id")
}

func (s *ingestSteps) sends(name, what, into, withoutWaiting string) {
	by, target := s.as(name), ""
	if what == "an indicator" {
		s.parcel = bundleOf(indicator())
	}
	if withoutWaiting != "" {
		by = by.with("Prefer", "respond-async")
	}
	switch into {
	case " into the investigation":
		target = s.investigation.id
	case " into an investigation that never was":
		target = uuid.NewString()
	}
	s.send(by, target)
	s.ingests = append(s.ingests, s.receipt.text("ingest_id"))
}

func (s *ingestSteps) inForm(form string) {
	objects := indicators(2)
	switch form {
	case "a bundle":
		s.parcel = bundleOf(objects...)
	case "a STIX 2.0 bundle":
		for _, o := range objects {
			maps.DeleteFunc(o, func(name string, _ any) bool { return name == "spec_version" || name == "pattern_type" })
		}
		s.parcel = parcel{encode(object{"type": "bundle", "id": "bundle--" + uuid.NewString(), "spec_version": "2.0", "objects": objects}), objects}
	case "a TAXII envelope":
		s.parcel = parcel{encode(object{"more": false, "objects": objects}), objects}
	case "an array":
		s.parcel = parcel{encode(objects), objects}
	case "one object":
		s.parcel = parcel{encode(objects[0]), objects[:1]}
	default:
		s.t.Fatalf("no form %q", form)
	}
}

func (s *ingestSteps) listsEntries(from, to int) {
	entries := s.receipt.at("objects").list()
	s.expectList("ids", column(entries, "id"), column(values(s.parcel.objects[from:to+1]), "id"))
	for i, entry := range entries {
		s.expect(entry, "index", from+i)
	}
}

func (s *ingestSteps) isFiled(linkType, origin string) {
	s.expect(s.receipt.at("objects.0"), "id", s.parcel.id(), "outcome", "filed", "investigation_id", s.investigation.id, "link_type", linkType)
	item := s.evidenceOf(s.parcel.id())
	s.expect(item, "link_type", linkType)
	if origin != "" {
		s.expect(item, "origin", origin)
	}
}

func (s *ingestSteps) isUnfiled() {
	s.expect(s.receipt.at("objects.0"), "id", s.parcel.id(), "outcome", "unfiled", "investigation_id", nil)
	unfiled := column(s.all(s.reader(), "/api/objects?filed=false"), "object.id")
	s.require(slices.Contains(unfiled, s.parcel.id()), "the unfiled objects are %s", unfiled)
}
