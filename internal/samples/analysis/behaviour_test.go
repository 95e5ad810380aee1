package analysis

import (
	"slices"
	"testing"

	"github.com/custody/custody/internal/samples/detonate"
)

func TestASandboxsOwnTrafficIsNoIndicator(t *testing.T) {
	b := builder{seen: map[string]bool{}}
	b.addBehaviour(detonate.Behaviour{
		Connections: []detonate.Connection{
			{Protocol: "udp", Address: "192.168.122.1", Port: 53}, {Protocol: "udp", Address: "239.255.255.250", Port: 1900},
			{Protocol: "tcp", Address: "203.0.113.7", Port: 443},
		},
		Domains: []string{"_ldap._tcp.corp.example", "7.113.0.203.in-addr.arpa", "wpad.localdomain", "a_b.example", "c2.example"},
	})
	var patterns, domains []any
	for _, object := range b.objects {
		switch object["type"] {
		case "indicator":
			patterns = append(patterns, object["pattern"])
		case "domain-name":
			domains = append(domains, object["value"])
		}
	}
	if want := []any{
		"[ipv4-addr:value = '203.0.113.7']", "[domain-name:value = 'a_b.example']", "[domain-name:value = 'c2.example']",
	}; !slices.Equal(patterns, want) {
		t.Errorf("the indicators are %q", patterns)
	}
	if want := []any{"7.113.0.203.in-addr.arpa", "wpad.localdomain", "c2.example"}; !slices.Equal(domains, want) {
		t.Errorf("the domains are %q", domains)
	}
}
