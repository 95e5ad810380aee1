package stix_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/stix"
)

const md5 = "0123456789abcdef0123456789abcdef"

func describe(values ...value.Value) string {
	var parts []string
	for _, v := range values {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(v.Kind, " ", v.Text, " ", v.Algorithm)))
	}
	return strings.Join(parts, "; ")
}

func TestValues(t *testing.T) {
	for _, c := range [][3]string{
		{"domain-name", `"value":"LOCALHOST"`, "domain localhost"},
		{"mac-addr", `"value":"00:00:5e:00:53:01"`, ""},
		{"file", `"hashes":{"sha256":"AA"},"extensions":{"pe":{"imphash":"b","sections":[{"hashes":{"md5":"c"}}]}}`,
			"hash aa SHA-256; hash b IMPHASH; hash c MD5"},
		{"report", `"external_references":[{"hashes":{"MD5":"a"}}]`, ""},
		{"observed-data", `"objects":{"0":{"type":"ipv4-addr","value":"192.0.2.7"},"1":{"type":"file","hashes":{"SHA1":"a"}}}`,
			"ip 192.0.2.7; hash a SHA-1"},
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
		{"indicator", `"pattern":"[hostname:value = 'c2.host.example' OR app:cert.md5 = '` + md5 + `' OR domain-name:value = '198.51.100.77']"`,
			"domain c2.host.example; hash " + md5 + " MD5; ip 198.51.100.77"},
		{"indicator", `"pattern":"[app:id = 'com.spy.app' OR file:name = 'invoice.zip' OR software:version = '1.1.0.14']"`, ""},
		{"x-log-event", `"query":"seen.example","fields":{"answers":["192.0.2.1"]},"class":"java.lang.String"`, "domain seen.example; ip 192.0.2.1"},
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

func TestWhichValuesSatisfyAPatternAlone(t *testing.T) {
	const a, b = "domain-name:value = 'a.example'", "domain-name:value = 'b.example'"
	const address = "network-traffic:dst_ref.value = '192.0.2.9'"
	for pattern, want := range map[string]string{
		"[" + a + " OR " + b + "]":                                                     "a.example b.example",
		"[" + a + " AND " + b + "]":                                                    "",
		"[" + a + " AND " + b + " OR " + address + "]":                                 "192.0.2.9",
		"[" + a + "] AND [" + b + "] OR [" + address + "]":                             "192.0.2.9",
		"[" + a + "] OR [" + b + "] FOLLOWEDBY [" + address + "]":                      "",
		"[" + a + "] REPEATS 5 TIMES":                                                  "",
		"[network-traffic:dst_ref.type = 'ipv4-addr' AND " + address + "]":             "192.0.2.9",
		"[(" + address + " OR " + a + ") AND network-traffic:dst_port IN (80, 443)]":   "192.0.2.9 a.example",
		"[" + address + " AND network-traffic:dst_port != 80]":                         "",
		"[ipv4-addr:value ISSUBSET '192.0.2.0/24']":                                    "192.0.2.0/24",
		"[ipv4-addr:value NOT ISSUBSET '192.0.2.0/24' OR ipv4-addr:value = '999.1.1']": "",
		"[file:hashes.MD5 = '" + md5 + "' AND file:hashes.SSDEEP = '3:abcd:efgh']":     md5 + " 3:abcd:efgh",
		"[file:hashes.MD5 = '" + md5 + "' AND file:name = 'a.exe']":                    "",
	} {
		var got []string
		for _, indicated := range object(t, "indicator", fmt.Sprintf(`"pattern":%q`, pattern)).Indicated(stix.Standing{}) {
			got = append(got, indicated.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}
