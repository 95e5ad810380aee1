package report

import (
	"cmp"
	"regexp"
	"time"

	"github.com/custody/custody/internal/intel/stix/author"
)

var identifierForm = regexp.MustCompile(`^[a-z][a-z0-9-]+[a-z0-9]--(?i:[0-9a-f]{8}-[0-9a-f]{4}-[1-5][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12})$`)

// Object returns the report as a STIX report about refs, less those that are not standard identifiers.
//
// The standard has no report without a reference or a date of publication. So one without evidence refers
// to its own marking, and a draft is labelled as such and gives the time of its last edit.
func (r Report) Object(refs []string) author.Object {
	id := author.ID("report", r.ID)
	var standard []string
	for _, ref := range refs {
		if identifierForm.MatchString(ref) {
			standard = append(standard, ref)
		}
	}
	if len(standard) == 0 {
		standard = []string{cmp.Or(r.TLP.MarkingID(), id)}
	}
	modified := latest(r.CreatedAt, r.UpdatedAt, r.PublishedAt)
	published, labels := r.PublishedAt, []string{string(cmp.Or(r.Type, Tactical))}
	if !r.published() {
		published, labels = modified, append(labels, "draft")
	}
	return author.New(id, r.CreatedAt).
		With("modified", author.Timestamp(modified)).
		With("published", author.Timestamp(published)).
		With("name", r.title()).
		With("description", r.banner()+"\n\n"+r.withholding()+"\n\n"+r.texts()).
		With("report_types", []string{"threat-report"}).
		With("labels", labels).
		With("object_refs", standard).
		Marked(r.TLP)
}

func latest(times ...time.Time) (last time.Time) {
	for _, t := range times {
		if t.After(last) {
			last = t
		}
	}
	return last
}
