package document

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// expectation is what a file must give. Codes are in any order, and children are named.
type expectation struct {
	links, children []string
	codes           []Code
}

func (want expectation) check(t *testing.T, got Opened) {
	t.Helper()
	var codes []Code
	for _, finding := range got.Findings {
		codes = append(codes, finding.Code)
	}
	slices.Sort(codes)
	if !slices.Equal(slices.Compact(codes), slices.Sorted(slices.Values(want.codes))) {
		t.Errorf("the findings are %v, want %v", got.Findings, want.codes)
	}
	if !slices.Equal(got.Links, want.links) {
		t.Errorf("the links are %q, want %q", got.Links, want.links)
	}
	var children []string
	for _, child := range got.Children {
		children = append(children, child.Name)
	}
	if !slices.Equal(children, want.children) {
		t.Errorf("the children are %q, want %q", children, want.children)
	}
}

func TestDestination(t *testing.T) {
	const safe = "https://eur01.safelinks.protection.outlook.com/"
	for reference, want := range map[string]string{
		"https://a.example/x?y=1#z":         "https://a.example/x?y=1#z",
		" HT\tTP:\\\\a.example\\x\n":        "http://a.example/x",
		"https:a.example":                   "https://a.example",
		"//a.example/x":                     "https://a.example/x",
		"http://bank.example@%61.example/":  "http://bank.example@a.example/",
		`\\a.example@SSL\share\x.dotm`:      "file://a.example/share/x.dotm",
		`file:///\\192.0.2.1\share`:         "file://192.0.2.1/share",
		"mhtml:https://a.example/x":         "https://a.example/x",
		"ms-word:ofe|u|https://a.example/x": "https://a.example/x",
		`file:///C:\Templates\Normal.dotm`:  "",
		`\\?\C:\x`:                          "",
		"mailto:a@a.example":                "",
		"images.example/a.png":              "",
		"cid:1@a.example":                   "",
		safe + "?url=nothing":               safe + "?url=nothing",
		safe + "?url=https%3A%2F%2Fa.example%2Fx%3Fa%3D1+2&data=05%7C01":               "https://a.example/x?a=1+2",
		safe + "ap/w-59584e83/?data=1&url=https%3A%2F%2Fa.example%2F":                  "https://a.example/",
		safe + "?url=https%3A%2F%2Furldefense.com%2Fv3%2F__http://a.example__%3B!!x$":  "http://a.example",
		"https://urldefense.proofpoint.com/v1/url?u=http://a.example/x%3Fa%3D1&k=b":    "http://a.example/x?a=1",
		"https://urldefense.proofpoint.com/v2/url?u=https-3A__a-2Db.example_x-5Fy&d=c": "https://a-b.example/x_y",
		"https://urldefense.com/v3/__https://a.example/?q=a*b*c__;KyM!!x!y$":           "https://a.example/?q=a+b#c",
		"https://urldefense.us/v3/__https://a.example/caf**A/*x__;w6kj!!x$":            "https://a.example/café/#x",
		"https://urldefense.com/v3/__https:/a.example/**Z__;!!x$":                      "https://a.example/**Z",
		"https://urldefense.com.b.example/v2/url?u=https-3A__a.example":                "https://urldefense.com.b.example/v2/url?u=https-3A__a.example",
		"https://b.example/safelinks.protection.outlook.com/?url=http://a.example":     "https://b.example/safelinks.protection.outlook.com/?url=http://a.example",
	} {
		if got := destination(reference); got != want {
			t.Errorf("%q leads to %q, want %q", reference, got, want)
		}
	}
}

func TestLinksOfPlainText(t *testing.T) {
	for text, links := range map[string][]string{
		"See https://a.example/x?a=1&b=2, (www.b.example) or <https://a.example/x?a=1&b=2>.": {"https://a.example/x?a=1&b=2", "http://www.b.example"},
		"Run setup.py, and write to a@a.example about a.example.":                            nil,
		"It was hxxps://a[.]example/x":                                                       {"https://a.example/x"},
		"[InternetShortcut]\r\nURL=https://a.example/x\r\n":                                  {"https://a.example/x"},
		"\xff\xfeh\x00t\x00t\x00p\x00:\x00/\x00/\x00a\x00.\x00t\x00e\x00s\x00t\x00":          {"http://a.test"},
		"Go to https://urldefense.com/v3/__https://a.example/a*b__;Iw!!x!y$ now":             {"https://a.example/a#b"},
	} {
		expectation{links: links}.check(t, Read([]byte(text)))
	}
}

func TestTextOfAFormatWithNoReaderIsNotOpened(t *testing.T) {
	expectation{links: []string{"https://a.example/"}, codes: []Code{NotOpened}}.check(t, Read([]byte(`{\rtf1 https://a.example/ }`)))
}

func TestLinksPastTheLimitAreNotOpened(t *testing.T) {
	var text strings.Builder
	for i := range maxLinks + 1 {
		fmt.Fprintf(&text, "https://a.example/%d\n", i)
	}
	if got := Read([]byte(text.String())); len(got.Links) != maxLinks || !slices.Equal(got.Causes, []Cause{tooManyLinks}) {
		t.Errorf("%d links, with the causes %q", len(got.Links), got.Causes)
	}
}
