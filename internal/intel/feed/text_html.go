package feed

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/custody/custody/internal/platform/fault"
)

// htmlStart matches a page, or a piece of one, from its first tag.
var htmlStart = regexp.MustCompile(`(?is)^\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(?:!doctype\s+html|html|head|meta|title|style|script|body|` +
	`main|article|section|header|div|span|p|pre|h[1-6]|table|ul|ol|a|b|br|center)[\s>/]`)

func isHTML(text string) bool { return htmlStart.MatchString(text) }

// readHTML returns what a reader sees of a page. Where its links lead is left out: in an article they cite, and do not accuse.
func readHTML(source string) (title, text string, err error) {
	page, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", "", fault.Invalid("the page cannot be read as HTML: %v", err)
	}
	var p pageText
	p.add(page, false)
	return p.title, p.text.String(), nil
}

type pageText struct {
	title string
	text  strings.Builder
}

func (p *pageText) add(n *html.Node, preformatted bool) {
	if n.Type == html.TextNode {
		if !preformatted {
			n.Data = strings.ReplaceAll(n.Data, "\n", " ")
		}
		p.text.WriteString(n.Data)
	}
	gap := "\n"
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Iframe, atom.Svg, atom.Nav:
		return
	case atom.Title:
		if n.FirstChild != nil && p.title == "" {
			p.title = strings.Join(strings.Fields(n.FirstChild.Data), " ")
		}
	case atom.Pre, atom.Textarea:
		preformatted = true
	case atom.Td, atom.Th:
		gap = " "
	case atom.A, atom.B, atom.I, atom.U, atom.Em, atom.Strong, atom.Span, atom.Code, atom.Font, atom.Mark, atom.Small, atom.Tt, atom.Wbr:
		gap = "" // these may stand within a value
	default:
		if n.Type != html.ElementNode {
			gap = ""
		}
	}
	p.text.WriteString(gap)
	for child := range n.ChildNodes() {
		p.add(child, preformatted)
	}
	p.text.WriteString(gap)
}
