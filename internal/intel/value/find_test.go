package value_test

import (
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/value"
)

func TestFindTakesWhatProseMeans(t *testing.T) {
	for text, want := range map[string]string{
		"It calls bad [dot] example, then 192.0.2[.]7:443.":                    "bad.example 192.0.2.7",
		"(see hxxps://bad[.]example/a_(b)?c=1,2). Mail eve@bad.test!":          "https://bad.example/a_(b)?c=1,2 eve@bad.test",
		"a.example,b.example;http://c.example/x,https://d.example":             "a.example b.example http://c.example/x https://d.example/",
		"setup.py, report.zip, report[.]zip and kernel32.dll":                  "report.zip",
		"Version 1.1.0.14, v1.2.3.4, 1.2.3.4.5, e.g. T1059.001":                "",
		"md5:" + md5 + " src=192.0.2.0/24 **2001:db8::1**":                     md5 + " 192.0.2.0/24 2001:db8::1",
		"[text](http://a.example/b) <a href='http://b.example/'>":              "http://a.example/b http://b.example/",
		"192.0.2.7->192.0.2.8:443 out:192.0.2.9/443 192.0.2.1-192.0.2.2":       "192.0.2.7 192.0.2.8 192.0.2.9 192.0.2.1 192.0.2.2",
		"1,https://u.example/a,malware GET /x?d=e.example&y=1 " + md5 + ".exe": "https://u.example/a e.example " + md5,
		"Conversion: 192.0.2.7, FileVersion=1.2.3.4":                           "192.0.2.7",
		"访问bad.example获取 at 12:30:45 in std::vector":                           "bad.example",
	} {
		var got []string
		for found := range value.Find(text) {
			got = append(got, found.Text)
			if spelt := text[found.Start:found.End]; value.Parse(spelt) != found.Value {
				t.Errorf("%q is not %s", spelt, found.Text)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// mentioned returns the text with the widest mention of a value replaced.
func mentioned(text, of string) string {
	start, end := len(text), 0
	value.Mentions(text, func(found value.Found) {
		if found.Same(value.Parse(of)) {
			start, end = min(start, found.Start), max(end, found.End)
		}
	})
	if start > end {
		return text
	}
	return text[:start] + "#" + text[end:]
}

func TestMentionsMissesNoSpelling(t *testing.T) {
	for of, texts := range map[string]map[string]string{
		"red.example": {
			"See RED[.]Example.Next":                        "See #.Next",
			"a.b.red [dot] example":                         "a.b.#",
			"eve@red.example, _x_":                          "eve@#, _x_",
			"_red.example_ and red\\[.\\]example":           "_#",
			"https://ok.test/?u=http%3A%2F%2Fred%2Eexample": "https://ok.test/?u=http%3A%2F%2F#",
			"访问red。example获取":                               "访问#获取",
			"red[.example":                                  "#",
			"red[[.]]example":                               "#",
			"red DOT exam\u2060ple":                         "#",
			"dns_red.example.pcap":                          "dns_#.pcap",
			"red.example-related":                           "#-related",
			"red&#46;exam\u200bple":                         "#",
			"notred.example c2-red.example red.examples":    "notred.example c2-red.example red.examples",
		},
		"xn--mller-shop-9db.example": {"at MÜLLER-shop.example.": "at #."},
		"192.0.2.7": {
			"ip192.0.2.7:80":            "ip#:80",
			"::ffff:192[.]0[.]2[.]7":    "#",
			"hxxp://192.0.2.7/a":        "hxxp://#/a",
			"192.0.2.70 and 1192.0.2.7": "192.0.2.70 and 1192.0.2.7",
		},
		"https://a.example/my file|x–é.doc": {"at h__ps://bob@a.example/my file|x–é.doc now": "at # now", "a.example:443/my%20file%7cx–é.doc": "#"},
		"_dmarc.a.example":                  {"(_dmarc.a.example)": "(#)"},
		"a~b@a.example":                     {"a~b@a.example": "#"},
		"192.0.2.0/24":                      {"in 192.0.2.0/24.": "in #."},
		"2001:db8::1":                       {"addr:2001[:]DB8:0::1.": "addr:#.", "http://[2001:db8::1]/": "http://[#]/"},
		"boss@red.example":                  {"to:Boss[@]red[.]example;": "to:#;", "big.boss@red.example": "big.#", "bigboss@red.example": "bigboss@red.example"},
		"https://a.example/gate.php": {
			"(hxxps://A[.]example:443/gate.php).":      "(#).",
			"a.example/gate.php?id=1":                  "#?id=1",
			"[url:value='https://a.example/gate.php']": "[url:value='#']",
			"https://a.example/gate.php5":              "https://a.example/gate.php5",
		},
		"https://a.example/":      {"https://a.example, or so": "#, or so", "https://a.example/page": "https://a.example/page"},
		"https://a.example/a%20b": {"https://a[.]example/a%20b": "#"},
		"https://a.example/d/":    {"https://a.example/d/.": "#."},
		md5:                       {"x_" + strings.ToUpper(md5) + ".exe": "x_#.exe"},
	} {
		for text, want := range texts {
			if got := mentioned(text, of); got != want {
				t.Errorf("%s in %q: got %q, want %q", of, text, got, want)
			}
		}
	}
}

func FuzzWhatIsFoundLiesInTheText(f *testing.F) {
	for _, text := range []string{"hxxp[:]//a [.] b.example:80/%41&amp;\\.", "[::1]:1/ a@b.c 1.2.3.4/5", "访问。é.example", "3:a:b \xff."} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		check := func(found value.Found) {
			if found.Kind == "" || found.Start < 0 || found.Start >= found.End || found.End > len(text) {
				t.Errorf("found %+v", found)
			}
			found.Span(nil)
			found.Coverers()
		}
		value.Mentions(text, check)
		for found := range value.Find(text) {
			check(found)
		}
	})
}
