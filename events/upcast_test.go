package events

import (
	"maps"
	"reflect"
	"strings"
	"testing"
)

// No real event has a second version, so a made-up one has three.
type (
	labelledV1 struct {
		Labels string `json:"labels"`
	}
	labelledV2 struct {
		Labels []string `json:"labels"`
	}
	labelledV3 struct {
		Labels []string `json:"labels"`
		Source string   `json:"source"`
	}
)

func (labelledV1) Type() string       { return "toy.labelled.v1" }
func (labelledV1) Subjects() []string { return nil }
func (e labelledV1) Upcast() Event    { return labelledV2{Labels: strings.Split(e.Labels, ",")} }

func (labelledV2) Type() string       { return "toy.labelled.v2" }
func (labelledV2) Subjects() []string { return nil }
func (e labelledV2) Upcast() Event    { return labelledV3{Labels: e.Labels, Source: "unknown"} }

func (labelledV3) Type() string       { return "toy.labelled.v3" }
func (labelledV3) Subjects() []string { return nil }

func TestReadersSeeTheNewestVersionAndProofsTheStoredOne(t *testing.T) {
	original := registry
	t.Cleanup(func() { registry = original })
	registry = index([]Event{labelledV1{}, labelledV2{}, labelledV3{}})
	maps.Copy(registry, original)

	labels := []string{"a", "b"}
	for _, c := range []struct{ written, want Event }{
		{labelledV1{"a,b"}, labelledV3{labels, "unknown"}},
		{labelledV2{labels}, labelledV3{labels, "unknown"}},
		{labelledV3{labels, "sensor"}, labelledV3{labels, "sensor"}},
	} {
		stored, err := Encode(Envelope{Tenant: "acme"}, []Event{c.written})
		if err != nil {
			t.Fatal(err)
		}
		leaf := string(stored[0].AppendLeaf(nil))
		read, err := Decode(stored[0])
		if err != nil || !reflect.DeepEqual(read.Event, c.want) || read.Tenant != "acme" {
			t.Errorf("%s is read as %+v of %q, %v", c.written.Type(), read.Event, read.Tenant, err)
		}
		if got := string(read.AppendLeaf(nil)); got != leaf || read.Type != c.written.Type() {
			t.Errorf("the leaf of %s became %s", c.written.Type(), got)
		}
	}
}
