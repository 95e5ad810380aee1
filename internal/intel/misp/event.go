package misp

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// referencesPerReport keeps a report far below the limit for an object. A larger event has several.
const referencesPerReport = 5000

// dateless dates what MISP does not. The time of arrival would make each arrival a new version.
var dateless = time.Unix(0, 0).UTC()

// event is what the objects of one event have in common.
type event struct {
	record
	sender         Sender
	date, modified time.Time
	level          stix.TLP
}

// translate yields an event's reports, then what its galaxies and its attributes give.
func translate(r record, from Sender) iter.Seq[Item] {
	e := event{record: r, sender: from, level: levelOf(r.tags)}
	e.modified = cmp.Or(r.time("timestamp"), r.time("date"), dateless)
	e.date = cmp.Or(r.time("date"), e.modified)
	return func(yield func(Item) bool) {
		if e.isSummary() {
			// Taken for a version of the event, it would withdraw all that the event lists.
			yield(Item{Rejection: &stix.Rejection{Code: "only_metadata", Message: fmt.Sprintf(
				"the event at %v counts attributes and holds none, as in MISP's index; export it with its attributes", e.at)}})
			return
		}
		var part string
		if e.isEvent() {
			part = e.uuid()
		}
		give := func(item Item) bool {
			item.Part, item.PartModified = part, e.modified
			return yield(item)
		}
		// The contents are worked out twice, which keeps only their ids in memory.
		for _, report := range e.reports() {
			if !give(Item{Object: report}) {
				return
			}
		}
		e.contents()(give)
	}
}

func (e event) reports() (reports []author.Object) {
	if !e.isEvent() {
		return nil
	}
	var refs []string
	for item := range e.contents() {
		if item.Object != nil {
			refs = append(refs, item.Object.ID())
		}
	}
	id := e.id("report", e.record, e.text["info"], e.text["date"])
	first := e.report(id, e.text["info"])
	if len(refs) <= referencesPerReport {
		return []author.Object{first.With("object_refs", refs)}
	}
	for chunk := range slices.Chunk(refs, referencesPerReport) {
		report := first
		if number := len(reports) + 1; number > 1 {
			report = e.report(author.ID("report", id, strconv.Itoa(number)), fmt.Sprintf("%s (part %d)", e.text["info"], number))
		}
		reports = append(reports, report.With("object_refs", chunk))
	}
	return reports
}

func (e event) report(id, name string) author.Object {
	return e.start(id, e.modified).With("name", cmp.Or(name, "MISP event")).With("report_types", []string{"threat-report"}).
		With("published", author.Timestamp(e.date)).With("labels", e.tags).With("x_misp_organisation", e.text["Orgc"]).Marked(e.level)
}

// contents yields each object once.
func (e event) contents() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		seen := map[string]bool{}
		give := func(items ...Item) bool {
			for _, item := range items {
				id := item.Object.ID()
				if seen[id] && id != "" {
					continue
				}
				if seen[id] = true; !yield(item) {
					return false
				}
			}
			return true
		}
		for _, object := range e.galaxies(e.record, e.level) {
			if !give(Item{Object: object}) {
				return
			}
		}
		for _, parent := range append([]record{{attributes: e.attributes}}, e.objects...) {
			for _, a := range parent.attributes {
				if !give(e.attribute(a, parent)...) {
					return
				}
			}
		}
	}
}

// id is made of a record's UUID, or else derived from the sender, the event and what the record says.
func (e event) id(kind string, r record, says ...string) string {
	if id := r.uuid(); id != "" {
		return kind + "--" + id
	}
	return author.ID(kind, append([]string{e.sender.ID, e.uuid()}, says...)...)
}

// start dates an object's creation as the event is dated, so that it is the same in every version.
func (e event) start(id string, modified time.Time) author.Object {
	return author.New(id, e.created(modified)).With("modified", author.Timestamp(modified))
}

func (e event) created(modified time.Time) time.Time {
	if e.date.After(dateless) && e.date.Before(modified) {
		return e.date
	}
	return modified
}

// levelOf returns the highest TLP that the tags name.
func levelOf(tags []string) (level stix.TLP) {
	for _, tag := range tags {
		if strings.HasPrefix(strings.ToLower(tag), "tlp:") {
			named, _ := stix.ParseTLP("tag", strings.ReplaceAll(tag, `"`, "")) // the taxonomy has other tags too
			level = max(level, named)
		}
	}
	return level
}
