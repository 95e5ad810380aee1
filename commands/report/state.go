package report

import (
	"cmp"
	"context"
	"maps"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/intel/stix"
)

// Draft is a report as its job left it, with the investigation that says who may touch it.
type Draft struct {
	report.Report
	AuthorID      string
	Investigation investigation.Investigation

	objectsBlob string
}

// draftState is the fold of the job's stream. The sections stay in their blob, as folds are cached.
type draftState struct {
	draft        Draft
	sectionsBlob string
}

// Evolve implements [commands.State].
func (j draftState) Evolve(e events.Recorded) draftState {
	if d, ok := e.Event.(events.ReportDrafted); ok {
		level, _ := stix.ParseTLP("tlp", d.TLP) // it was written from a level
		j.sectionsBlob, j.draft.objectsBlob, j.draft.AuthorID = d.SectionsBlob, d.ObjectsBlob, e.Actor.ID
		j.draft.Report = report.Report{
			ID: d.ReportID, InvestigationID: d.InvestigationID, Title: d.Title, Status: report.StatusDraft, Author: e.Actor.Name,
			Type: report.Type(d.ReportType), TLP: level, Sequence: d.Sequence, CreatedAt: e.Time, UpdatedAt: e.Time,
		}
	}
	return j
}

// Changes is the fold of a report's own stream: what people have done to the draft.
type Changes struct {
	title     string
	texts     map[string]string
	edits     int
	published bool
}

// Evolve implements [commands.State].
func (c Changes) Evolve(e events.Recorded) Changes {
	switch d := e.Event.(type) {
	case events.ReportEdited:
		if d.Title != nil {
			c.title = *d.Title
		}
		texts := map[string]string{}
		maps.Copy(texts, c.texts)
		maps.Copy(texts, d.Texts)
		c.texts, c.edits = texts, c.edits+1
	case events.ReportPublished:
		c.published = true
	}
	return c
}

// check judges a write to a draft, whose tag counts its edits.
func (c Changes) check(ctx context.Context) error { return etag.Check(ctx, "report", etag.Of(c.edits)) }

// applyTo returns the report as it now reads.
func (c Changes) applyTo(d Draft) report.Report {
	r := d.Report
	r.Title, r.Sections = cmp.Or(c.title, r.Title), r.Sections.Edited(c.texts)
	return r
}
