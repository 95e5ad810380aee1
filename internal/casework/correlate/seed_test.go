package correlate

import (
	"testing"

	"github.com/custody/custody/internal/platform/fault"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		kind, typed string
		want        Seed
	}{
		{"auto", " HugeSoft[.]org ", Seed{"domain", "hugesoft.org"}},
		{"", "2001:DB8:0::1", Seed{"ip", "2001:db8::1"}},
		{"whatever", "t1059.004", Seed{Technique, "T1059.004"}},
		{"auto", "Cozy  Bear", Seed{Name, "Cozy Bear"}},
		{"auto", "Team A/B Inc.", Seed{Name, "Team A/B Inc."}},
		{"name", "China.Chopper", Seed{Name, "China.Chopper"}},
		{"domain", "LocalHost", Seed{"domain", "localhost"}},
		{"URL", "bad.example", Seed{"url", "bad.example"}},
		{"auto", "Malware--0A1B2C3D-4E5F-4A6B-8C7D-9E0F1A2B3C4D", Seed{STIXID, "Malware--0A1B2C3D-4E5F-4A6B-8C7D-9E0F1A2B3C4D"}},
		{"stix_id", "malware--1", Seed{STIXID, "malware--1"}},
	} {
		if got, err := ParseSeed("value", c.kind, c.typed); err != nil || got != c.want {
			t.Errorf("%s %q = %v, %v", c.kind, c.typed, got, err)
		}
	}
	for kind, typed := range map[string]string{
		"ip": "bad.example", "domain": "192.0.2.7", "hash": "xyz", "cve": "2024-1", "stix_id": "x", "email": "eve",
	} {
		if got, err := ParseSeed("value", kind, typed); fault.KindOf(err) != fault.KindInvalid {
			t.Errorf("%s %q = %v, %v", kind, typed, got, err)
		}
	}
}

func TestNodesHaveTheStandardsIDs(t *testing.T) {
	for s, want := range map[Seed]string{
		{"ip", "198.51.100.3"}: "ipv4-addr--28bb3599-77cd-5a82-a950-b5bc3caf07c4",
		{Technique, "T1001"}:   "attack-pattern--ad255bfe-a9e6-4b52-a258-8d3462abe842",
	} {
		if got := s.NodeID(); got != want {
			t.Errorf("%v has the node %s", s, got)
		}
	}
}
