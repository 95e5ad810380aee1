package document

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestHTML(t *testing.T) {
	link := []string{"https://a.example/x"}
	for name, c := range map[string]struct {
		source string
		expectation
	}{
		"an ordinary page": {`<!DOCTYPE html PUBLIC "x" "http://www.w3.org/x.dtd"><html xmlns="http://www.w3.org/1999/xhtml">` +
			`<meta http-equiv=refresh content=30><script type="application/ld+json">{"a":"https://schema.example"}</script>` +
			`<a href="https://a.example/&#120;">x</a><a href=#top>top</a><form><input name=q></form>`, expectation{links: link}},
		"a password":        {`<FORM action=https://a.example/x><INPUT TYPE=Password>`, expectation{links: link, codes: []Code{PasswordForm}}},
		"a refresh":         {`<meta content="0; URL='https://a.example/x'" http-equiv="Refresh">`, expectation{links: link, codes: []Code{Redirect}}},
		"a script's move":   {`<script>window.location = "https:\/\/a.example\/x"</script>`, expectation{links: link, codes: []Code{Script, Redirect}}},
		"a handler":         {`<img src=x onerror="go()">`, expectation{codes: []Code{Script}}},
		"a script's link":   {`<a href=" java&#9;script:go()">x</a>`, expectation{codes: []Code{Script}}},
		"a link to nowhere": {`<a href="javascript:void(0);">x</a><a href="javascript:;">y</a>`, expectation{}},
		"more than nowhere": {`<a href="javascript:void(0);go()">x</a>`, expectation{codes: []Code{Script}}},
		"a base":            {`<html><base href="https://a.example/x"><a href="y">y</a>`, expectation{links: append(link, "https://a.example/y")}},
		"a style":           {`<div style="background: url('https://a.example/x')">`, expectation{links: link}},
		"noscript":          {`<noscript><a href="https://a.example/x">x</a></noscript>`, expectation{links: link}},
		"only for Outlook":  {`<p><!--[if mso]><v:roundrect href="https://a.example/x"><![endif]-->`, expectation{links: link}},
		"an inner page":     {`<iframe srcdoc="&lt;input type=password>">`, expectation{codes: []Code{PasswordForm}}},
		"split text":        {`<p>https://a.<b>example</b>/x</p><p>next</p>`, expectation{links: link}},
		"text before it":    {"Loading\n<html><body><script>go()</script>", expectation{codes: []Code{Script}}},
		"much text before":  {strings.Repeat("Loading\n", 1000) + "<script>go()</script>", expectation{codes: []Code{Script}}},
		"deep nesting":      {strings.Repeat("<div>", 5000) + `<a href="https://a.example/x">`, expectation{links: link}},
		"endless nesting":   {"<p><!--" + strings.Repeat("[if a]><!--", 20), expectation{codes: []Code{NotOpened}}},
		"UTF-16":            {"\xff\xfe" + strings.Join(strings.Split("<script>", ""), "\x00") + "\x00", expectation{codes: []Code{Script}}},
		"SVG": {`<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><style/><title/>` +
			`<s:script><![CDATA[ if (a<b) fetch("https://a.example/x") ]]></s:script></svg>`, expectation{links: link, codes: []Code{Script}}},
		"files": {`<a href="data:image/png;base64,JVBE Ri0xLjcK">a</a><img src="data:image/png;base64,JVBE Ri0xLjcK"><iframe src="data:,a%20b">`,
			expectation{children: []string{"data-1.pdf", "data-2.txt"}}},
		"a file in a script": {`<script>a.href = 'data:application/pdf;base64,JVBERi0xLjcK'</script>`,
			expectation{children: []string{"data-1.pdf"}, codes: []Code{Script}}},
		"a damaged file": {`<img src="data:;base64,*">`, expectation{codes: []Code{NotOpened}}},
	} {
		t.Run(name, func(t *testing.T) {
			got := Read([]byte(c.source))
			if got.Format != FormatHTML {
				t.Errorf("the format is %q", got.Format)
			}
			c.check(t, got)
		})
	}
}

func TestProseThatMentionsATagIsNoPage(t *testing.T) {
	if got := Read([]byte("Escape a <script> tag before you show it.\n")); got.Format != "" {
		t.Errorf("the format is %q", got.Format)
	}
}

func TestPageGivesItsTextAndAnchors(t *testing.T) {
	got := newFile(nil, Request{}, io.Discard).readPage(`<title>Pay</title><style>p {}</style><p>Go&nbsp;to
		<a href="https://a.example/x"><b>bank</b>.example</a></p><table><tr><td>Password:<td>tulip</table>`)
	if got.title != "Pay" || got.text != "Go to bank.example\nPassword: tulip" ||
		!slices.Equal(got.anchors, []anchor{{"bank.example", "https://a.example/x"}}) {
		t.Errorf("the page is %q", got)
	}
}

func TestWordsSettingsAreNoText(t *testing.T) {
	got := newFile(nil, Request{}, io.Discard).readPage(`<!--[if gte mso 9]><xml><w:Zoom>21</w:Zoom></xml>Dear<![endif]-->
		<!--[if mso]><xml><w:View>never closed<![endif]--> reader`)
	if got.text != "Dear reader" {
		t.Errorf("the text is %q", got.text)
	}
}
