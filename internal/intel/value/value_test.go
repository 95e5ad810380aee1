package value_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/intel/value"
)

const md5 = "0123456789abcdef0123456789abcdef"

func TestEachSpellingHasOneCanonicalForm(t *testing.T) {
	tlsh := strings.Repeat("a1", 35)
	for typed, want := range map[string]string{
		" 192[.]0[.]2[.]7 ":              "ip 192.0.2.7",
		"192.0.2.7/32":                   "ip 192.0.2.7",
		"192.0.2.7:443":                  "ip 192.0.2.7",
		"192.0.2.7/24":                   "ip 192.0.2.0/24",
		"2001:DB8:0:0::1/128":            "ip 2001:db8::1",
		"[2001:db8::1]:80":               "ip 2001:db8::1",
		"::ffff:192.0.2.7":               "ip 192.0.2.7",
		"::ffff:192.0.2.0/120":           "ip 192.0.2.0/24",
		"Bad[.]Example.":                 "domain bad.example",
		"*.bad.example":                  "domain bad.example",
		"Müller-Shop.example":            "domain xn--mller-shop-9db.example",
		"_ldap._tcp.corp.example":        "domain _ldap._tcp.corp.example",
		"invoice.zip":                    "domain invoice.zip",
		"hxxps://Eve@Bad[.]example/Pay":  "url https://Eve@bad.example/Pay",
		"HTTP://Bad.example?Q":           "url http://bad.example/?Q",
		"https://drop.example.:443/a#b":  "url https://drop.example/a",
		"http://drop.example:443":        "url http://drop.example:443/",
		"http://[2001:DB8:0::1]:80/":     "url http://[2001:db8::1]/",
		"Bad.example/Pay":                "url bad.example/Pay",
		"Eve[at]Bad.example":             "email eve@bad.example",
		"mailto:eve@müller-shop.example": "email eve@xn--mller-shop-9db.example",
		strings.ToUpper(md5):             "hash " + md5 + " MD5",
		"T1" + strings.ToUpper(tlsh):     "hash " + tlsh + " TLSH",
		"3:AXGBicFlg/VNh+BGcL6:AXGHsNhx": "hash 3:AXGBicFlg/VNh+BGcL6:AXGHsNhx SSDEEP",
		"T1059.001":                      "t1059.001",
		"999.1.1.1":                      "999.1.1.1",
		"192.0.2.0/33":                   "192.0.2.0/33",
		"Setup.exe":                      "setup.exe",
		"12:30:45":                       "12:30:45",
		"Toy Loader":                     "toy loader",
	} {
		v := value.Parse(typed)
		if got := strings.TrimSpace(fmt.Sprint(v.Kind, " ", v.Text, " ", v.Algorithm)); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
		if again := value.Parse(v.Text); again != v {
			t.Errorf("%q reads back as %v", v.Text, again)
		}
	}
}

func TestWhatCoversAValueAlsoSpansItsKey(t *testing.T) {
	covered := map[string][]string{
		"192.0.2.0/24":               {"192.0.2.0/25", "192.0.2.255", "http://192.0.2.255/a"},
		"192.0.2.0/25":               nil,
		"192.0.2.255":                {"http://192.0.2.255/a"},
		"192.0.3.0":                  nil,
		"bad.example":                {"www.bad.example", "eve@bad.example", "http://www.bad.example/a", "http://www.bad.example/a?q", "http://www.bad.example/a/b"},
		"www.bad.example":            {"http://www.bad.example/a", "http://www.bad.example/a?q", "http://www.bad.example/a/b"},
		"notbad.example":             nil,
		"bad.example.test":           nil,
		"eve@bad.example":            nil,
		"http://192.0.2.255/a":       nil,
		"http://www.bad.example/a":   {"http://www.bad.example/a?q"},
		"http://www.bad.example/a?q": nil,
		"http://www.bad.example/a/b": nil,
		md5:                          nil,
	}
	for text, inner := range covered {
		outer := value.Parse(text)
		low, high := outer.Span([]byte("t"))
		for other := range covered {
			want, key := other == text || slices.Contains(inner, other), value.Parse(other).AppendKey([]byte("t"))
			if got := outer.Covers(value.Parse(other)); got != want {
				t.Errorf("%s covers %s: %v", text, other, got)
			}
			if got := value.NewAllowlist([]value.Value{outer}).Covers(value.Parse(other)); got != want {
				t.Errorf("allowing %s covers %s: %v", text, other, got)
			}
			if got := bytes.Compare(low, key) <= 0 && bytes.Compare(key, high) < 0; got != want && outer.Kind != value.URL {
				t.Errorf("%s spans %s: %v", text, other, got)
			}
		}
	}
}

func TestWhyAValueIsNotLive(t *testing.T) {
	now := time.Now()
	allowed := value.NewAllowlist([]value.Value{value.Parse("docs.example"), value.Parse("www.bad.example")})
	for _, c := range []struct {
		indicated value.Indicated
		text      string
		seen      string
		want      value.Reason
	}{
		{text: "192.0.2.7"},
		{text: "11.0.0.0/8"},
		{text: "ec2-192-0-2-9.compute-1.amazonaws.com"},
		{text: "github.io", want: value.Reserved},
		{value.Indicated{Revoked: true, Benign: true}, "a.example", "", value.Revoked},
		{value.Indicated{Until: now}, "a.example", "", value.Expired},
		{value.Indicated{From: now.Add(time.Second)}, "a.example", "", value.NotYetValid},
		{text: "a.docs.example", want: value.Allowed},
		{text: "https://docs.example/", want: value.Allowed},
		{text: "https://docs.example/evil", seen: "https://docs.example/evil?q"},
		{text: "bad.example"},
		{text: "bad.example", seen: "https://www.bad.example/a", want: value.Allowed},
		{text: "10.1.2.3", want: value.Reserved},
		{text: "fe80::/64", want: value.Reserved},
		{text: "12.0.0.0/7", want: value.Reserved},
		{text: "co.uk", want: value.Reserved},
		{text: "D41D8CD98F00B204E9800998ECF8427E", want: value.Reserved},
		{value.Indicated{Unproven: true}, "a.example", "", value.Unproven},
	} {
		c.indicated.Value = value.Parse(c.text)
		if got := c.indicated.Reason(value.Parse(cmp.Or(c.seen, c.text)), allowed, now); got != c.want {
			t.Errorf("%s, seeing %q: got %q, want %q", c.text, c.seen, got, c.want)
		}
	}
}

func TestRefang(t *testing.T) {
	for sent, want := range map[string]string{
		" 192[.]0[.]2[.]7\u200b":        "192.0.2.7",
		"hxxps://Bad[.]example/Pay":     "https://Bad.example/Pay",
		"HXXP[://]bad(.)example[:]8080": "http://bad.example:8080",
		"hxxp[:]//bad{.}example[/]a":    "http://bad.example/a",
		"fxp://bad\\.example":           "ftp://bad.example",
		"eve [AT] bad [dot] example":    "eve@bad.example",
		"eve[@]bad.example":             "eve@bad.example",
		"http://[2001:db8::1]/hxxp:(1)": "http://[2001:db8::1]/hxxp:(1)",
		"http://[::]/":                  "http://[::]/",
	} {
		if got := value.Refang(sent); got != want {
			t.Errorf("%q: got %q, want %q", sent, got, want)
		}
	}
}

func FuzzRefangUndoesDefanging(f *testing.F) {
	for _, text := range []string{"example.com/a.b", "me@example.com", "hxxps[://]bad [dot] example", `a\.b(`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if refanged := value.Refang(text); len(refanged) > len(text) {
			t.Errorf("grew to %q", refanged)
		}
		if strings.ContainsAny(text, `[({\ `) {
			return
		}
		defanged := "hxxp[://]" + strings.NewReplacer(".", "[.]", "@", "(at)").Replace(text) + "/"
		if got := value.Refang(defanged); got != "http://"+text+"/" {
			t.Errorf("%q became %q", defanged, got)
		}
	})
}
