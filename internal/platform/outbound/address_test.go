package outbound

import (
	"net/netip"
	"strings"
	"testing"
)

// These tests only judge addresses. None is dialled.

func TestOnlyPublicAddressesPass(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
			2606:4700::1111 2001:200::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.9 168.63.129.16 169.254.169.254
			172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.19.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1
			2001:db8::1%eth0 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if err := check(netip.MustParseAddr(address), nil); (err == nil) != want {
				t.Errorf("%s: got %v, want it to pass: %v", address, err, want)
			}
		}
	}
	if check(netip.Addr{}, nil) == nil {
		t.Error("what is no address passes")
	}
}

func TestAnAllowanceOpensOnlyItsRange(t *testing.T) {
	allowed := []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd00::/8")}
	for address, want := range map[string]bool{
		"10.1.2.3": true, "::ffff:10.1.2.3": true, "fd00::7": true, "1.1.1.1": true,
		"10.2.0.0": false, "127.0.0.1": false, "fc00::1": false,
	} {
		if err := check(netip.MustParseAddr(address), allowed); (err == nil) != want {
			t.Errorf("%s: got %v, want it to pass: %v", address, err, want)
		}
	}
}

func TestAnAllowanceIsReadFromAFlag(t *testing.T) {
	for text, want := range map[string]string{
		"10.1.0.0/16": "10.1.0.0/16@", "10.1.2.3/16 @ Acme": "10.1.0.0/16@Acme", "::1@a@b": "::1/128@a@b",
		"127.0.0.1": "127.0.0.1/32@", "::ffff:10.0.0.0/104": "10.0.0.0/8@",
		"": "", "@acme": "", "10.0.0.0/8@": "", "10.0.0.0/33": "", "feeds.example": "",
	} {
		var a Allowance
		var got string
		if a.UnmarshalText([]byte(text)) == nil {
			got = a.Range.String() + "@" + a.Tenant
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
