package report

import (
	"bufio"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"
)

var (
	//go:embed report.html
	pageSource string
	//go:embed report.css
	style string

	pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("report").Parse(pageSource)) })
)

// page is what report.html shows.
type page struct {
	Title, Kind, Marking, Level, Withholding string
	Draft                                    bool
	Style                                    template.CSS
	Masthead, Colophon                       []fact
	Sections                                 []renderedSection
	Tables                                   []table
}

type renderedSection struct {
	Heading string
	Body    template.HTML
}

// WriteHTML writes the report as a page that stands alone: it has no script and loads nothing.
func (r Report) WriteHTML(w io.Writer) error {
	p := page{
		Title: defang(r.title()), Kind: r.kind(), Marking: r.marking(), Level: strings.TrimSuffix(r.TLP.String(), "+strict"),
		Withholding: r.withholding(), Draft: !r.published(),
		// The margins of a printed page can take their text only from the style sheet.
		Style:    template.CSS(fmt.Sprintf(":root { --marking: %q; }\n%s", r.marking(), style)),
		Masthead: r.headerFacts(), Colophon: r.footerFacts(), Tables: r.tables(),
	}
	markdown := dialect()
	for _, s := range r.sections() {
		var body strings.Builder
		if err := markdown.Convert([]byte(escapeUnsafe(s.Text)), &body); err != nil {
			return fmt.Errorf("render %s: %w", s.Heading, err)
		}
		p.Sections = append(p.Sections, renderedSection{s.Heading, template.HTML(body.String())})
	}
	out := bufio.NewWriter(w)
	if err := pageTemplate().Execute(out, p); err != nil {
		return err
	}
	return out.Flush()
}
