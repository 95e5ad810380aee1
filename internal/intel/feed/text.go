package feed

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/truncate"
)

const formText stix.Form = "text"

const (
	titleRunes       = 120
	descriptionBytes = 32 << 10
	// referenceBytes is the most that an id takes in a report's list.
	referenceBytes = len(`"attack-pattern--00000000-0000-4000-8000-000000000000",`)
)

// textFormat reads prose or HTML as a report of what it names.
func textFormat() format {
	return format{
		name:    Text,
		forms:   []stix.Form{formText},
		refuses: []appearance{looksBinary},
		survey: func(text io.Reader, o Options, l stix.Limits) (stix.Layout, error) {
			d, err := readDocument(text, l)
			return stix.Layout{Form: formText, Count: d.count()}, err
		},
		entries: textEntries,
	}
}

// document is a text, and the distinct things that it names, in order.
type document struct {
	title, text string
	recoded     bool
	level       stix.TLP

	values           []value.Value
	cves, techniques []string
}

func (d document) count() int { return 1 + len(d.values) + len(d.cves) + len(d.techniques) }

// readDocument holds the whole text, so it is limited as the one report is that it becomes.
func readDocument(text io.Reader, l stix.Limits) (d document, err error) {
	raw, err := io.ReadAll(io.LimitReader(text, int64(l.ObjectBytes)+1))
	if err != nil {
		return d, err
	}
	if len(raw) > int(l.ObjectBytes) {
		return d, fault.TooLarge("the text is larger than the limit of %v (--max-object-size)", l.ObjectBytes)
	}
	d.text, d.recoded = asUTF8(string(raw))
	if isHTML(d.text) {
		if d.title, d.text, err = readHTML(d.text); err != nil {
			return d, err
		}
	}
	d.text = tidy(d.text)
	firstLine, _, _ := strings.Cut(strings.TrimSpace(markingLine.ReplaceAllString(d.text, "")), "\n")
	d.title = truncate.RunesThenEllipsis(cmp.Or(d.title, strings.TrimLeft(firstLine, "# ")), titleRunes)
	d.findNamed()
	switch {
	case d.count() == 1:
		return d, fault.Invalid("the text names no address, domain, URL, mail address, hash, CVE or technique, so there is nothing to ingest")
	case d.count()*referenceBytes > int(l.ObjectBytes):
		return d, fault.TooLarge(
			"a report of %d values would be larger than the limit of %v (--max-object-size); send them with format=list", len(d.values), l.ObjectBytes)
	}
	return d, nil
}

// tidy gives the same text however its lines end and are spaced.
func tidy(text string) string {
	var b strings.Builder
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.Join(strings.Fields(trim(invisible.Replace(line))), " "); line != "" {
			b.WriteString(line + "\n")
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}

var (
	// invisible takes out the marks by which a page lets a long hash or URL wrap.
	invisible = strings.NewReplacer("\u00ad", "", "\u200b", "", "\u2060", "", "\u2011", "-")

	markingLine   = regexp.MustCompile(`(?im)^[\[*# ]*(TLP ?: ?[a-z+]+)[\]* ]*$`)
	cveForm       = regexp.MustCompile(`(?i)\bCVE[-–](\d{4})[-–](\d{4,19})\b`)
	techniqueForm = regexp.MustCompile(`(?i)\b(T\d{4})(?:[./](\d{3}))?\b`)
)

func (d *document) findNamed() {
	seen := map[string]bool{}
	isNew := func(name string) bool {
		defer func() { seen[name] = true }()
		return !seen[name]
	}
	for found := range value.Find(d.text) {
		if isNew(found.Text) {
			d.values = append(d.values, found.Value)
		}
	}
	for _, m := range cveForm.FindAllStringSubmatch(d.text, -1) {
		if id := fmt.Sprintf("CVE-%s-%s", m[1], m[2]); isNew(id) {
			d.cves = append(d.cves, id)
		}
	}
	for _, m := range techniqueForm.FindAllStringSubmatch(d.text, -1) {
		parent := strings.ToUpper(m[1])
		id := strings.TrimSuffix(parent+"."+m[2], ".")
		// Part numbers have this form too.
		if _, known := attack.Find(parent); known && isNew(id) {
			d.techniques = append(d.techniques, id)
		}
	}
	for _, m := range markingLine.FindAllStringSubmatch(d.text, -1) {
		level, _ := stix.ParseTLP("tlp", strings.ReplaceAll(m[1], " ", "")) // any other word marks nothing
		d.level = max(d.level, level)
	}
}

// named yields the objects that the report refers to. They are the sender's own, so that its marking restricts nobody else's.
// Only a technique is shared, under ATT&CK's id, and so it is always clear.
func (d document) named(o Options) iter.Seq[author.Object] {
	return func(yield func(author.Object) bool) {
		for _, v := range d.values {
			object := listed{Value: v}.indicator(o.Sender)
			if !o.Indicators {
				object = author.ObservableOf(v).Of(o.Sender)
			}
			if !yield(object.Marked(d.level)) {
				return
			}
		}
		for _, id := range d.cves {
			if !yield(author.Vulnerability(id, dateless).Of(o.Sender).Marked(d.level)) {
				return
			}
		}
		for _, id := range d.techniques {
			if !yield(author.Technique(id).Marked(stix.Clear)) {
				return
			}
		}
	}
}

func (d document) report(o Options) author.Object {
	var refs []string
	for object := range d.named(o) {
		refs = append(refs, object.ID())
	}
	return author.New(author.ID("report", o.Sender, d.title, d.text), dateless).
		With("name", d.title).With("description", truncate.BytesWithEllipsis(d.text, descriptionBytes)).
		With("report_types", []string{"threat-report"}).With("published", author.Timestamp(dateless)).With("object_refs", refs)
}

// textEntries yields the report first, so that a preview shows it.
func textEntries(text io.Reader, _ stix.Layout, o Options, l stix.Limits, from int) iter.Seq2[stix.Entry, error] {
	return func(yield func(stix.Entry, error) bool) {
		d, err := readDocument(text, l)
		if err != nil {
			yield(stix.Entry{}, err)
			return
		}
		index := -1
		give := func(object author.Object) bool {
			index++
			return index < from ||
				yield(stix.Entry{Index: index, ID: object.ID(), Object: finished(object), Recoded: d.recoded && index == 0}, nil)
		}
		if give(d.report(o).Marked(d.level)) {
			d.named(o)(give)
		}
	}
}
