package report

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// dialect is CommonMark with tables, less raw HTML and automatic links, which it reads as text, and less images.
func dialect() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewSetextHeadingParser(), 100),
				util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(parser.NewListParser(), 300),
				util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500),
				util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
				util.Prioritized(parser.NewBlockquoteParser(), 800),
				util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100),
				util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewEmphasisParser(), 500),
			),
		)),
		goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(altText{}, 1))),
	)
}

// altText renders an image as its description, so that opening a report loads nothing.
type altText struct{}

func (altText) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindImage, func(util.BufWriter, []byte, ast.Node, bool) (ast.WalkStatus, error) { return ast.WalkContinue, nil })
}

// escapeUnsafe escapes the raw HTML, the images and the links other than to the web in a section's text, as the
// recipient's Markdown viewer may allow them all. It leaves code alone, and what is escaped already.
func escapeUnsafe(markdown string) string {
	source := []byte(strings.Trim(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(markdown), "\n"))
	literal := codeIn(source)
	var b strings.Builder
	for i := 0; i < len(source); i++ {
		c, rest := source[i], source[i+1:]
		afterBracket := i > 0 && source[i-1] == ']'
		switch {
		case literal[i]:
		case c == '\\' && len(rest) > 0:
			b.WriteByte(c)
			i++
		case c == '<',
			c == '!' && bytes.HasPrefix(rest, []byte("[")),
			c == ':' && afterBracket,
			c == '(' && afterBracket && !bytes.HasPrefix(rest, []byte("https://")) && !bytes.HasPrefix(rest, []byte("http://")):
			b.WriteByte('\\')
		}
		b.WriteByte(source[i])
	}
	return b.String()
}

// codeIn marks the bytes that are within code spans and blocks.
func codeIn(source []byte) []bool {
	literal := make([]bool, len(source))
	mark := func(s text.Segment) {
		for i := s.Start; i < s.Stop; i++ {
			literal[i] = true
		}
	}
	// The walker never fails.
	_ = ast.Walk(dialect().Parser().Parse(text.NewReader(source)), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			for i := range n.Lines().Len() {
				mark(n.Lines().At(i))
			}
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				mark(n.Segment)
			}
		}
		return ast.WalkContinue, nil
	})
	return literal
}
