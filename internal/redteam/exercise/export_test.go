package exercise

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/schematest"
)

const investigationID = "5b1d7c0e-3f52-4a8e-9c41-7d20e6a9b3f4"

// evidenced is filed, and two of its steps share a directory as evidence.
func evidenced() Run {
	r := mixed()
	r.InvestigationID = investigationID
	for i, path := range []string{"/usr/bin/uname", "/usr/bin/id"} {
		r.Results[i].Findings = []jsontext.Value{[]byte(`{"lines":1}`), []byte(`{"excerpt":null}`)}
		for _, observable := range author.File(path, "") {
			r.Results[i].Evidence = append(r.Results[i].Evidence, observable.JSON())
		}
	}
	return r
}

func TestStrictBundlesPassTheSchemas(t *testing.T) {
	corpus.Path(t, "stix", "oasis", "schemas")
	for _, r := range []Run{evidenced(), runOf(), runOf(step("T1082", Detected, byAlert))} {
		for _, object := range (Export{Strict: true}).Bundle(r) {
			if err := schematest.Check(object.JSON()); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestABundleIsWholeAndStamped(t *testing.T) {
	objects := Export{Strict: true}.Bundle(evidenced())
	held, kinds := map[string]bool{}, map[any]int{}
	for _, object := range objects {
		held[object.ID()] = true
		kinds[object["type"]]++
	}
	if len(held) != len(objects) || kinds["grouping"] != 1 || kinds["observed-data"] != 2 ||
		kinds["directory"] != 1 || kinds["note"] != 1 {
		t.Errorf("%d objects have %d ids, and the types %v", len(objects), len(held), kinds)
	}
	if refs, _ := objects[0]["object_refs"].([]string); len(refs) != len(objects)-1 || !labelled(objects[0], "exercise") {
		t.Errorf("the first object is %s", objects[0].JSON())
	}
	for _, object := range objects {
		if object[stix.OriginProperty] != stix.RedTeam || object[stix.InvestigationProperty] != investigationID ||
			object[stix.LinkTypeProperty] != stix.Confirmed {
			t.Errorf("not stamped: %s", object.JSON())
		}
		parsed, err := stix.Parse(object.JSON())
		if err != nil {
			t.Fatal(err)
		}
		for _, ref := range parsed.Refs() {
			if !held[ref.Target] {
				t.Errorf("%s names %s, which is missing", object.ID(), ref.Target)
			}
		}
	}
}

func labelled(object author.Object, label string) bool {
	labels, _ := object["labels"].([]string)
	return slices.Contains(labels, label)
}

func TestASightingSaysWhetherItsStepRan(t *testing.T) {
	r := evidenced()
	for i, sighting := range (Export{}).Sightings(r) {
		result := r.Results[i]
		untested := result.Status == DryRun || result.Status == Errored
		if labelled(sighting, "not-executed") != untested || (sighting["first_seen"] == nil) != untested ||
			(sighting["confidence"] == 0) != untested {
			t.Errorf("%s is sighted as %s", result.Status, sighting.JSON())
		}
		if sighting["sighting_of_ref"] != "attack-pattern--"+result.TechniqueID ||
			sighting["count"] != max(1, len(result.Findings)) {
			t.Errorf("got %s", sighting.JSON())
		}
	}
}

func TestASightingIsTheSameWithoutItsEvidence(t *testing.T) {
	r := evidenced()
	bundled := Export{}.Bundle(r)
	r.Results[0].Evidence = nil
	alone := Export{}.Sightings(r)[0].JSON()
	if !slices.ContainsFunc(bundled, func(object author.Object) bool { return bytes.Equal(object.JSON(), alone) }) {
		t.Errorf("the bundle lacks %s", alone)
	}
}

func TestAnAlertMakesNewVersionsAndCorrectsTheNote(t *testing.T) {
	r := runOf(step("T1082", Success))
	before := Export{}.Bundle(r)
	if note, ok := (Export{}).GapNote(r); !ok || note["abstract"] != "1 undetected technique" ||
		!strings.Contains(string(note.JSON()), `\n- T1082`) {
		t.Fatalf("got %v", note)
	}
	r.Results[0].Status, r.Results[0].DetectedBy, r.ChangedAt = Detected, []Detection{byAlert}, r.ChangedAt.Add(time.Hour)
	if note, ok := (Export{}).GapNote(r); ok {
		t.Errorf("without a gap there is still %v", note)
	}
	after := Export{}.Bundle(r)
	if len(after) != len(before) {
		t.Fatalf("%d objects became %d", len(before), len(after))
	}
	for i, object := range after {
		if object.ID() != before[i].ID() || object["created"] != before[i]["created"] {
			t.Errorf("%v became %v", before[i], object)
		}
		if object["type"] != "attack-pattern" && object["modified"] != author.Timestamp(r.ChangedAt) {
			t.Errorf("not a new version: %v", object)
		}
		if object["type"] == "note" && object["abstract"] != "0 undetected techniques" {
			t.Errorf("the note is %v", object)
		}
	}
}
