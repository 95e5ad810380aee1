package stix_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/value"
)

const md5 = "0123456789abcdef0123456789abcdef"

func describe(values ...value.Value) string {
	var parts []string
	for _, v := range values {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(v.Kind, " ", v.Text, " ", v.Algorithm)))
	}
	return strings.Join(parts, "; ")
}

func TestParseValue(t *testing.T) {
	tlsh := strings.Repeat("a1", 35)
	for typed, want := range map[string]string{
		" 192[.]0[.]2[.]7 ":              "ip 192.0.2.7",
		"192.0.2.7/32":                   "ip 192.0.2.7",
		"192.0.2.7/24":                   "ip 192.0.2.0/24",
		"2001:DB8:0:0::1/128":            "ip 2001:db8::1",
		"Bad[.]Example.":                 "domain bad.example",
		"hxxps://Eve@Bad[.]example/Pay":  "url https://Eve@bad.example/Pay",
		"HTTP://Bad.example?Q":           "url http://bad.example?Q",
		"Bad.example/Pay":                "url bad.example/Pay",
		"Eve[at]Bad.example":             "email eve@bad.example",
		strings.ToUpper(md5):             "hash " + md5 + " MD5",
		"T1" + strings.ToUpper(tlsh):     "hash " + tlsh + " TLSH",
		"3:AXGBicFlg/VNh+BGcL6:AXGHsNhx": "hash 3:AXGBicFlg/VNh+BGcL6:AXGHsNhx SSDEEP",
		"T1059.001":                      "t1059.001",
		"Toy Loader":                     "toy loader",
	} {
		v := value.Parse(typed)
		if got := describe(value); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
		if _, isRange := v.Prefix(); isRange != strings.HasSuffix(want, "/24") {
			t.Errorf("%q: is a range: %v", typed, isRange)
		}
		stored := object(t, "url", fmt.Sprintf(`"value":%q`, typed)).Values()
		if len(stored) != 1 || stored[0].Text != v.Text {
			t.Errorf("%q is stored as %v", typed, stored)
		}
	}
}

func TestValues(t *testing.T) {
	for _, c := range [][3]string{
		{"domain-name", `"value":"LOCALHOST"`, "domain localhost"},
		{"mac-addr", `"value":"00:00:5e:00:53:01"`, ""},
		{"file", `"hashes":{"sha256":"AA"},"extensions":{"pe":{"imphash":"b","sections":[{"hashes":{"md5":"c"}}]}}`,
			"hash aa SHA-256; hash b IMPHASH; hash c MD5"},
		{"report", `"external_references":[{"hashes":{"MD5":"a"}}]`, ""},
		{"observed-data", `"objects":{"0":{"type":"ipv4-addr","value":"192.0.2.7"},"1":{"type":"file","hashes":{"SHA1":"a"}}}`,
			"hash a SHA-1; ip 192.0.2.7"},
		{"indicator", `"pattern":"[url:value IN ('http://A.example/B', 'http://a.example/B') AND url:value != 'x' AND file:name = 'a.example']"`,
			"url http://a.example/B"},
		{"indicator", `"pattern":"[network-traffic:dst_ref.value IN ('192.0.2.0/24', 'a.example', '00:00:5e:00:53:01')]"`,
			"ip 192.0.2.0/24; domain a.example"},
		{"indicator", `"pattern":"[domain-name:resolves_to_refs[*].value = '192.0.2.7'] OR [email-message:from_ref.value = 'Eve']"`,
			"ip 192.0.2.7; email eve"},
		{
			"indicator", `"pattern":"[file:hashes.MD5 = 'short' OR file:hashes.md5 = '` + md5 + `']"`,
			"hash short MD5; hash " + md5 + " MD5",
		},
		{"indicator", `"pattern_type":"yara","pattern":"[url:value = 'x']"`, ""},
	} {
		if got := describe(object(t, c[0], c[1]).Values()...); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[1], got, c[2])
		}
	}
}

func TestPatternError(t *testing.T) {
	for properties, invalid := range map[string]bool{
		`"pattern":"rule x {}"`:                       true,
		`"pattern":"rule x {}","pattern_type":"stix"`: true,
		`"pattern":"rule x {}","pattern_type":"yara"`: false,
		`"pattern":7`:         true,
		`"name":"no pattern"`: false,
	} {
		if err := object(t, "indicator", properties).PatternError(); (err != nil) != invalid {
			t.Errorf("%s: got %v", properties, err)
		}
	}
}
