package report_test

import (
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/schematest"
)

// viewed is Markdown as a viewer that allows everything shows it.
func viewed(t *testing.T, markdown string) string {
	t.Helper()
	var out strings.Builder
	viewer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe()))
	if err := viewer.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestForeignTextStaysText(t *testing.T) {
	for _, name := range []string{
		"<script>alert(1)</script>", "![x](y) [x](y)", "a | b", "# *one* _two_ `three` ~~four~~", "1. first", "- dash",
		`&lt; ATT&CK back\`, "[.](y)",
	} {
		actor, beacon := object("threat-actor", name), domain("c2.example")
		d := filed(t, actor, beacon, related(beacon, "indicates", actor), object("x-<img>", name))
		d.Title, d.Description = name, name
		d.Hypotheses = []dossier.Hypothesis{{ID: "h", Title: name, Description: name}}
		markdown, page := render(t, drafted(d, report.Tactical, stix.Amber))
		for _, shown := range []string{viewed(t, markdown), page} {
			omits(t, shown, "<script", "<img", "<a ", "<em>", "<del>")
			says(t, html.UnescapeString(shown), "<h1>"+name+"</h1>", "<h3>"+name+"</h3>", "<td>"+name+"</td>", "<p>"+name+"</p>")
		}
	}
}

func TestNetworkValuesAreNeverLinks(t *testing.T) {
	markdown, page := render(t, drafted(filed(t,
		indicator("[url:value = 'https://bad.example/pay.php']"), indicator("[email-addr:value = 'boss@bad.example']"), indicator("[ipv6-addr:value = '2001:db8::1']"),
		object("malware", "Wader").With("description", "It runs a.exe and calls HTTP://www.bad.example.com, 192.0.2.7 and shop.co.za."),
	), report.Tactical, stix.Amber))
	for _, shown := range []string{viewed(t, markdown), page} {
		says(t, shown, "hxxps://bad[.]example/pay.php", "boss@bad[.]example", "2001[:]db8::1", "a.exe",
			"192[.]0[.]2[.]7", "shop[.]co[.]za")
		omits(t, shown, "<a ", "bad.example", "2001:db8")
	}
}

func TestEditedTextIsMarkdownWithoutItsDangers(t *testing.T) {
	r := drafted(dossier.Dossier{}, report.Tactical, stix.Amber)
	r.Sections.KeyFindings = "**Bold**, `a<b` and [advice](https://example.org/).\n\n<script>x</script>\n\n" +
		"![p](https://example.org/p.png) [j](javascript:x) [r]\n\n[r]: data:text/html,x\n\n<!-- unclosed"
	markdown, page := render(t, r)
	for _, shown := range []string{viewed(t, markdown), page} {
		says(t, shown, "<strong>Bold</strong>", "<code>a&lt;b</code>", `<a href="https://example.org/">`,
			"&lt;script&gt;x", "<h2>Evidence</h2>")
		omits(t, shown, "<script", "<img", `href="javascript`, `href="data`, `href=""`, "<!--")
	}
}

func TestEveryFormatCountsWhatItWithholdsAndShowsNoneOfIt(t *testing.T) {
	secret, beacon := object("malware", "Nightjar").Marked(stix.Amber), domain("c2.example")
	r := drafted(filed(t, secret, beacon, related(beacon, "indicates", secret)), report.Tactical, stix.Green)
	r.Sections.ExecutiveSummary, r.Sections.GapsAndCaveats = "Edited.", ""
	markdown, page := render(t, r)
	for _, text := range []string{markdown, page, string(r.Object([]string{beacon.ID()}).JSON())} {
		says(t, text, "1 object withheld", "TLP:GREEN")
		omits(t, text, "Nightjar", secret.ID())
	}
}

func TestOnlyADraftIsMarkedAsOne(t *testing.T) {
	r := drafted(dossier.Dossier{}, report.Strategic, stix.AmberStrict)
	markdown, page := render(t, r)
	says(t, markdown, "DRAFT", "TLP:AMBER+STRICT")
	says(t, page, "DRAFT", `class="amber"`, `--marking: "TLP:AMBER+STRICT"`)
	r.Status, r.Publisher, r.PublishedAt, r.SHA256 = "published", "grace", now, "0123abcd"
	markdown, page = render(t, r)
	for _, text := range []string{markdown, page} {
		says(t, text, "4 March 2026 by grace", "0123abcd")
		omits(t, text, "DRAFT")
	}
}

func TestTheObjectPassesTheSchema(t *testing.T) {
	corpus.Path(t, "stix", "oasis", "schemas")
	r := drafted(dossier.Dossier{}, report.Tactical, stix.Green)
	for _, refs := range [][]string{nil, {"attack-pattern--T1046"}, {object("malware", "Wader").ID()}} {
		if err := schematest.Check(r.Object(refs).JSON()); err != nil {
			t.Errorf("about %v: %v", refs, err)
		}
	}
}
