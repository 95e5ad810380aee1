package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// WriteMarkdown writes the report as CommonMark with tables.
func (r Report) WriteMarkdown(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "# %s\n\n%s\n\n", plain(r.title()), r.banner())
	for _, f := range r.headerFacts() {
		fmt.Fprintf(out, "- **%s:** %s\n", f.Name, plain(f.Value))
	}
	fmt.Fprintf(out, "\n%s## Evidence\n\n%s\n", r.texts(), r.withholding())
	for _, t := range r.tables() {
		fmt.Fprintf(out, "\n### %s\n\n| Object | Origin | Link | Id |\n|---|---|---|---|\n", escape(t.Heading))
		for _, row := range t.Rows {
			fmt.Fprintf(out, "| %s | %s | %s | %s |\n", row.markdown(), escape(row.Origin), escape(row.Link), code(row.ID))
		}
	}
	fmt.Fprint(out, "\n---\n\n")
	for _, f := range r.footerFacts() {
		fmt.Fprintf(out, "- %s: %s\n", f.Name, code(line(f.Value)))
	}
	fmt.Fprintf(out, "\n%s\n", r.banner())
	return out.Flush()
}

func (r Report) banner() string {
	banner := r.kind()
	if !r.published() {
		banner = strong("DRAFT") + " · " + banner
	}
	if marking := r.marking(); marking != "" {
		banner = strong(marking) + " · " + banner
	}
	return banner
}

// texts returns the sections under their headings.
func (r Report) texts() string {
	var b strings.Builder
	for _, s := range r.sections() {
		fmt.Fprintf(&b, "## %s\n\n%s\n\n", s.Heading, escapeUnsafe(s.Text))
	}
	return b.String()
}

func (r row) markdown() string {
	cell := escape(r.Label)
	if r.Lapsed != "" {
		cell += " (" + escape(r.Lapsed) + ")"
	}
	values := make([]string, len(r.Values))
	for i, value := range r.Values {
		values[i] = code(value)
	}
	return cell + prefixed(": ", strings.Join(values, ", "))
}
