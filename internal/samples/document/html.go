package document

import (
	"bytes"
	"cmp"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/custody/custody/internal/platform/lazy"
)

// A browser shows anything as a page. These leave out prose and source code that only mention a tag.
var (
	startsWithTag = lazy.Regexp(`^[\s\x{feff}]*(?:<[!?a-zA-Z]|$)`)
	pageTag       = lazy.Regexp(`(?i)<(?:!doctype\s+html|(?:\w+:)?(?:html|svg|script)|head|body|meta|form|input|` +
		`iframe|frameset|object|embed|img|a|div|span|p|br|table|center|h[1-6])[\s>/]`)
	pageAfterText = lazy.Regexp(`(?im)<(?:!doctype\s+html|html|body)[\s>][^<]*<|^<(?:script|form|meta)[\s>]`)
)

// isHTML detects SVG too.
func isHTML(data []byte) bool {
	const headBytes = 4096
	head, err := textOf(data[:min(len(data), headBytes)])
	tag := pageTag
	if err != nil || !startsWithTag().MatchString(head) {
		if tag = pageAfterText; !isText(data) {
			return false
		}
	}
	text, err := textOf(data)
	first := strings.IndexByte(text, '<') // the search starts at its line, since most long texts have no tag at all
	return err == nil && first >= 0 && tag().MatchString(text[strings.LastIndexByte(text[:first], '\n')+1:])
}

// textOf decodes a file by the encoding that it declares or shows.
func textOf(data []byte) (string, error) {
	decoded, err := charset.NewReader(bytes.NewReader(data), mimetype.Detect(data).String())
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(decoded)
	return string(text), err
}

func readHTML(f *file) error {
	source, err := textOf(f.data)
	if err != nil {
		return err
	}
	f.fact("title", f.readPage(source).title)
	return unreadFormat(f.data) // RTF may hold a page
}

// page is what a person sees of some HTML.
type page struct {
	title, text string
	anchors     []anchor
}

// anchor is a link with the text that it shows. Its target is a [destination], and never empty.
type anchor struct{ text, target string }

// readPage notes the links, findings and files of HTML or SVG, such as a mail's body.
//
// It reads tokens and builds no tree, so no depth of nesting hides a tag.
func (f *file) readPage(source string) page {
	p := pageReader{file: f, held: map[string]bool{}}
	p.read(source)
	p.endAnchor()
	var lines []string
	for line := range strings.Lines(p.shown.String()) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
	}
	p.text = strings.Join(lines, "\n")
	f.linksIn(p.text)
	return p.page
}

type pageReader struct {
	page
	file  *file
	shown strings.Builder
	base  *url.URL
	// within is the open element whose content is not shown: script, data (a script that is not run), style or title.
	within       string
	preformatted bool
	// settings is set within the xml element of a comment, where Word keeps its own.
	settings bool
	svg      bool
	// target is that of the open anchor, whose text begins at anchorStart in shown.
	target      string
	anchorStart int
	// action is where the open form sends its fields.
	action       string
	forms, depth int
	// held has the data: URIs so far, and full says that there is no room for another.
	held map[string]bool
	full bool
}

const maxPageDepth = 8

const pagesTooDeep Cause = "its pages are nested too deeply"

func (p *pageReader) read(source string) {
	if p.depth == maxPageDepth {
		p.file.notOpened("an inner page", pagesTooDeep)
		return
	}
	p.depth++
	defer func() { p.depth, p.settings = p.depth-1, false }()
	for tokens := html.NewTokenizer(strings.NewReader(source)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		name := localName(token.Data)
		switch token.Type {
		case html.StartTagToken, html.SelfClosingTagToken:
			p.start(name, token.Attr)
			empty := p.svg && token.Type == html.SelfClosingTagToken
			if empty {
				p.end(name)
			}
			// Some readers show what is in noscript, iframe and the like.
			if p.within == "" || p.svg && name == "title" {
				tokens.NextIsNotRawText()
			}
			tokens.AllowCDATA(p.svg)
		case html.EndTagToken:
			p.end(name)
		case html.TextToken:
			p.addText(token.Data)
		case html.CommentToken:
			if strings.HasPrefix(token.Data, "[if") { // Outlook shows what it holds
				p.read(token.Data[strings.IndexByte(token.Data, '>')+1:])
			}
		}
	}
}

// localName drops the prefix of an XML namespace.
func localName(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

var (
	scriptType  = lazy.Regexp(`(?i)^\s*(?:module)?\s*$|script|vbs`)
	refreshURL  = lazy.Regexp(`(?is)^\s*[\d.]*[\s;,]+(?:url\s*=\s*)?['"]?([^'"]+)`)
	blockOfText = lazy.Regexp(`^(?:p|br|div|tr|li|h[1-6]|table|[uod]l|d[dt]|hr|pre|blockquote|center|form|section|` +
		`article|header|footer|body|text|option|button)$`)
)

func (p *pageReader) start(name string, list []html.Attribute) {
	attributes := map[string]string{}
	for _, a := range list {
		if _, repeated := attributes[localName(a.Key)]; !repeated && !strings.HasPrefix(a.Key, "xmlns") {
			attributes[localName(a.Key)] = a.Val
			p.attribute(name, localName(a.Key), a.Val)
		}
	}
	p.separate(name)
	p.within = ""
	switch name {
	case "svg":
		p.svg = true
	case "pre":
		p.preformatted = true
	case "xml":
		p.settings = p.depth > 1
	case "style", "title":
		p.within = name
	case "script":
		p.within = "data"
		if scriptType().MatchString(attributes["type"]) {
			p.within = name
			p.file.find(Script, "a script element")
		}
	case "base":
		if base, err := url.Parse(absoluteURL(attributes["href"])); err == nil && base.Host != "" && p.base == nil {
			p.base = base
		}
	case "a":
		p.endAnchor()
		p.target, p.anchorStart = p.resolve(attributes["href"]), p.shown.Len()
	case "meta":
		refresh := refreshURL().FindStringSubmatch(attributes["content"])
		if refresh != nil && strings.EqualFold(strings.TrimSpace(attributes["http-equiv"]), "refresh") {
			p.reference(refresh[1])
			p.file.find(Redirect, "a refresh to %s", cmp.Or(p.resolve(refresh[1]), excerpt(refresh[1])))
		}
	case "form":
		p.forms++
		p.action = cmp.Or(p.resolve(attributes["action"]), excerpt(attributes["action"]))
		p.file.fact("forms", strconv.Itoa(p.forms))
	case "input":
		if strings.EqualFold(strings.TrimSpace(attributes["type"]), "password") {
			p.file.find(PasswordForm, "a password is sent to %s", cmp.Or(p.action, "the page itself"))
		}
	}
}

func (p *pageReader) end(name string) {
	p.separate(name)
	p.within = ""
	switch name {
	case "a":
		p.endAnchor()
	case "pre":
		p.preformatted = false
	case "xml":
		p.settings = false
	case "form":
		p.action = ""
	case "svg":
		p.svg = false
	}
}

func (p *pageReader) separate(name string) {
	if name == "td" || name == "th" {
		p.shown.WriteByte(' ')
	} else if blockOfText().MatchString(name) {
		p.shown.WriteByte('\n')
	}
}

func (p *pageReader) endAnchor() {
	if p.target != "" {
		text := strings.Join(strings.Fields(p.shown.String()[p.anchorStart:]), " ")
		p.anchors = append(p.anchors, anchor{text, p.target})
		p.target = ""
	}
}

func (p *pageReader) addText(text string) {
	switch p.within {
	case "script":
		p.script(text)
	case "style":
		p.style(text)
	case "data":
		p.dataURIsIn(text)
	case "title":
		p.title = cmp.Or(p.title, strings.Join(strings.Fields(text), " "))
	default:
		if p.settings {
			p.file.linksIn(text)
			return
		}
		if !p.preformatted {
			text = strings.ReplaceAll(text, "\n", " ")
		}
		p.shown.WriteString(text)
	}
}
