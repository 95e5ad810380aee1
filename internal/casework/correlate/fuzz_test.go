package correlate

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

func FuzzASeedIsRefusedOrHasANode(f *testing.F) {
	for _, s := range [][2]string{
		{"auto", "hxxp://bad[.]example/a"}, {"ip", "2001:DB8::1"}, {"", "192.0.2.0/24"}, {"domain", "intranet"}, {"name", " Night  jar "},
		{"", "cve-2021-44228"}, {"", "t1059.001"}, {"hash", "D41D8CD98F00B204E9800998ECF8427E"},
		{"stix_id", "malware--1"}, {"email", "nobody"},
		{"", "\x8d"},
	} {
		f.Add(s[0], s[1])
	}
	f.Fuzz(func(t *testing.T, kind, typed string) {
		s, err := ParseSeed("seed", kind, typed)
		if err != nil {
			if fault.KindOf(err) != fault.KindInvalid {
				t.Fatalf("not the caller's fault: %v", err)
			}
			return
		}
		if s.Value == "" || s.NodeID() == "" {
			t.Fatalf("%+v has no value or no node", s)
		}
		object, ok := s.Object(time.Unix(0, 0))
		if !ok {
			return
		}
		raw, err := json.Marshal(object)
		if err != nil {
			t.Fatalf("%+v cannot be written: %v", s, err)
		}
		if node, err := stix.Parse(raw); err != nil || node.ID() != s.NodeID() {
			t.Fatalf("%s is not the node %s: %v", raw, s.NodeID(), err)
		}
	})
}
