package blocklist

import (
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/value"
)

func TestAValueIsOneEntryOrNone(t *testing.T) {
	long := strings.Repeat(strings.Repeat("a", 50)+".", 4) + "example"
	for _, c := range []struct {
		format     string
		kind       value.Kind
		text, want string
	}{
		{"text", value.URL, "http://bad.example/a", "http://bad.example/a\n"},
		{"text", value.URL, "http://bad.example/a\ngood.example", ""},
		{"csv", value.URL, `http://bad.example/a,"b"`, `"http://bad.example/a,""b""",url` + "\r\n"},
		{"csv", value.URL, "=cmd@bad.example/", "'=cmd@bad.example/,url\r\n"},
		{"zeek", value.URL, "bad.example/a\tIntel::ADDR", ""},
		{"zeek", value.URL, "bad.example/a", "bad.example/a\tIntel::URL\tcustody\n"},
		{"zeek", value.IP, "192.0.2.0/24", "192.0.2.0/24\tIntel::SUBNET\tcustody\n"},
		{"zeek", value.IP, "2001:db8::1", "2001:db8::1\tIntel::ADDR\tcustody\n"},
		{"rpz", value.Domain, "_a.bad.example", "_a.bad.example CNAME .\n*._a.bad.example CNAME .\n"},
		{"rpz", value.Domain, "8.0.0.0.8.rpz-ip", ""},
		{"rpz", value.Domain, "a;b.example", ""},
		{"rpz", value.Domain, long, ""},
		{"rpz", value.IP, "192.0.2.0/24", "24.0.2.0.192.rpz-ip CNAME .\n"},
		{"rpz", value.IP, "192.0.2.7", "32.7.2.0.192.rpz-ip CNAME .\n"},
		{"rpz", value.IP, "2001:db8::3", "128.3.zz.db8.2001.rpz-ip CNAME .\n"},
		{"rpz", value.IP, "2001:db8:101::/48", "48.zz.101.db8.2001.rpz-ip CNAME .\n"},
	} {
		format, err := FormatOf(c.format, c.kind)
		if got := string(format.Append(nil, value.Value{Kind: c.kind, Text: c.text})); err != nil || got != c.want {
			t.Errorf("%q as %s is %q (%v), want %q", c.text, c.format, got, err, c.want)
		}
	}
}
