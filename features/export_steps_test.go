package features

import (
	"bytes"
	"net/http"
	"net/url"

	"github.com/custody/custody/internal/intel/stix"
)

type exportSteps struct {
	*world
	// cast holds the objects by what the scenario calls them.
	cast map[string]object
}

func (w *world) StepsExport(sc scenarioContext) {
	s := &exportSteps{world: w}
	path := func() string { return w.investigation.path() + "/bundle" }

	sc.Step(`^evidence of mixed markings$`, s.mixedMarkings)
	sc.Step(`^`+quoted+` exports the evidence up to `+quoted+`$`, func(by, level string) {
		w.act(w.as(by), http.MethodGet, path()+"?tlp="+url.QueryEscape(level), nil)
	})
	sc.Step(`^the export holds everything as it was sent, under one grouping$`, s.holdsEverything)
	sc.Step(`^the export holds `+quoted+`$`, func(names string) {
		var labels []string
		for _, o := range w.answer().at("objects").list() {
			parsed, err := stix.Parse(encode(o.raw))
			w.must(err)
			labels = append(labels, parsed.Label())
		}
		w.expect(w.answer(), "type", "bundle")
		w.expectSet("objects", labels, split(names))
	})
	sc.Step(`^the export withholds (\d+)$`, func(count string) {
		w.expectList("X-Withheld-Count", w.last.Header.Values("X-Withheld-Count"), []string{count})
	})
	sc.Step(`^the export's grouping is marked `+quoted+`$`, func(name string) {
		level, err := stix.ParseTLP("level", name)
		w.must(err)
		w.expect(w.answer(), "objects.0.object_marking_refs", []string{level.MarkingID()})
	})
	sc.Step(`^the export has no trace of `+quoted+`$`, func(names string) {
		for _, name := range split(names) {
			for _, trace := range []string{name, idOf(s.cast[name])} {
				w.require(!bytes.Contains(w.last.Body, []byte(trace)), "%s is in %s", trace, w.last.Body)
			}
		}
	})
	sc.Step(`^a second export is the same, byte for byte$`, func() {
		first := w.last.Body
		w.act(w.investigation.owner, http.MethodGet, path(), nil)
		w.require(bytes.Equal(first, w.last.Body), "the two exports differ")
	})
	sc.Step(`^the export passes the OASIS schemas$`, func() {
		w.expectStandard(w.last.Body)
	})

	w.deeds["export the evidence"] = func(by *caller) { w.act(by, http.MethodGet, path(), nil) }
}

// mixedMarkings files a tool, a malware, their relationship and a report of all three. Their authors and a marking stay unfiled.
func (s *exportSteps) mixedMarkings() {
	const marked, author = "object_marking_refs", "created_by_ref"
	amber := []string{stix.Amber.MarkingID()}
	terms := stixObject("marking-definition", "created", "2024-01-01T00:00:00.000Z", "definition_type", "statement", "definition", object{"statement": "Terms"})
	open, source := dated("identity", "name", "Open CERT", marked, []string{idOf(terms)}), dated("identity", "name", "Amber source", marked, amber)
	tool := dated("tool", "name", "Green tool", author, idOf(source), marked, []string{stix.Green.MarkingID()})
	malware := dated("malware", "name", "Amber malware", "is_family", true, marked, amber)
	uses := dated("relationship", "relationship_type", "uses", "source_ref", idOf(malware), "target_ref", idOf(tool))
	report := dated("report", "name", "Weekly", "published", "2024-01-01T00:00:00Z", author, idOf(open),
		"object_refs", []string{idOf(tool), idOf(malware), idOf(uses)})
	s.cast = map[string]object{"Amber malware": malware, "Amber source": source, "uses": uses}

	s.parcel = bundleOf(terms, open, source)
	s.send(s.investigation.owner, "")
	s.parcel = bundleOf(tool, malware, uses, report)
	s.send(s.investigation.owner, s.investigation.id)
}

func (s *exportSteps) holdsEverything() {
	var ids, sent, got []string
	for _, o := range s.parcel.objects {
		ids, sent = append(ids, idOf(o)), append(sent, value{o}.String())
	}
	objects := s.answer().at("objects").list()
	for _, o := range objects[1:] {
		got = append(got, o.String())
	}
	s.expectList("objects", got, sent)
	s.expect(objects[0], "type", "grouping", "context", "investigation-context", "object_refs", ids,
		stix.InvestigationProperty, s.investigation.id, stix.OriginProperty, "platform")
}
