package document

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/custody/custody/internal/platform/lazy"
)

var (
	eventHandler = lazy.Regexp(`^on[a-z]{3,}$`)
	scriptURL    = lazy.Regexp(`(?i)^(?:java|vb)script:`)
	// inertURL is how ordinary pages and newsletters write a link that leads nowhere.
	inertURL     = lazy.Regexp(`(?i)^javascript:\s*(?:void\s*\(?\s*0\s*\)?)?[\s;]*$`)
	setsLocation = lazy.Regexp(`(?:\b(?:window|document|top|self|parent)\.location|\blocation\.href|` +
		`(?:^|[;{}\n])\s*location)\s*=[^=]|\blocation\.(?:replace|assign)\s*\(`)
	styleURL = lazy.Regexp(`(?i)url\(\s*(?:"([^"]*)|'([^']*)|([^)]*))|@import\s*["']([^"']*)`)
	// dataURI matches a whole reference, and quotedDataURI one within a script.
	dataURI       = lazy.Regexp(`(?i)^data:([^,]*),`)
	quotedDataURI = lazy.Regexp(`(?i)data:[\w/+.;=-]*;base64,[\w+/=%-]+`)
)

func (p *pageReader) attribute(element, name, text string) {
	switch name {
	case "href", "src", "action", "formaction", "data", "poster", "background", "codebase":
		p.reference(text)
	case "srcset":
		for candidate := range strings.FieldsSeq(text) {
			p.reference(strings.TrimSuffix(candidate, ","))
		}
	case "srcdoc":
		p.read(text)
	case "style":
		p.style(text)
	default:
		if eventHandler().MatchString(name) && strings.TrimSpace(text) != "" {
			p.file.find(Script, "%s of %s", name, element)
			p.script(text)
		}
	}
}

// reference notes what a page loads or leads to.
func (p *pageReader) reference(text string) {
	switch text = strings.TrimSpace(lineBreaks.Replace(text)); {
	case inertURL().MatchString(text):
	case scriptURL().MatchString(text):
		p.file.find(Script, "a link that runs a script")
		p.script(percentDecoded(scriptURL().ReplaceAllString(text, "")))
	case dataURI().MatchString(text):
		p.holdDataURI(text)
	default:
		p.file.link(p.resolve(text))
	}
}

// resolve returns the [destination] of a reference, which may be relative to the page's base.
func (p *pageReader) resolve(reference string) string {
	target := destination(reference)
	if target != "" || p.base == nil || reference == "" || reference[0] == '#' {
		return target
	}
	relative, err := url.Parse(strings.TrimSpace(reference))
	if err != nil {
		return ""
	}
	return destination(p.base.ResolveReference(relative).String())
}

func (p *pageReader) script(source string) {
	source = strings.ReplaceAll(source, `\/`, "/")
	if setsLocation().MatchString(source) {
		p.file.find(Redirect, "a script sets the page's location")
	}
	p.file.linksInCode(source)
	p.dataURIsIn(source)
}

func (p *pageReader) style(sheet string) {
	for _, parts := range styleURL().FindAllStringSubmatch(sheet, -1) {
		p.reference(strings.Join(parts[1:], ""))
	}
}

func (p *pageReader) dataURIsIn(source string) {
	for _, uri := range quotedDataURI().FindAllString(source, -1) {
		p.holdDataURI(uri)
	}
}

// holdDataURI names the file after what its bytes are, whatever the page says that they are.
func (p *pageReader) holdDataURI(uri string) {
	header, payload, _ := strings.Cut(uri, ",")
	if p.held[payload] || p.full {
		return
	}
	p.held[payload] = true
	content := []byte(percentDecoded(payload))
	if strings.HasSuffix(strings.ToLower(strings.TrimSpace(header)), "base64") {
		digits := strings.TrimRight(strings.Join(strings.Fields(string(content)), ""), "=")
		var err error
		if content, err = base64.RawStdEncoding.DecodeString(digits); err != nil {
			p.file.notOpened("a data: URI", err)
		}
	}
	if len(content) > 0 {
		name := fmt.Sprintf("data-%d%s", len(p.held), mimetype.Detect(content).Extension())
		p.full = !p.file.hold(name, bytes.NewReader(content))
	}
}

// excerpt returns the start of a text, on one line, for a finding's detail.
func excerpt(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}
