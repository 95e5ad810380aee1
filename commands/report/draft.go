package report

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/casework/gap"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/intel/stix"
)

// Draft writes the report that was asked for and stores it. The event is for the job to append.
//
// What is above the report's level is taken out first, so neither a gap nor a sentence can tell of it.
// The finished texts pass the same check, since drafting joins texts and adds its own.
func (c *Commands) Draft(
	ctx context.Context, asked events.ReportRequested, whole dossier.Dossier, now time.Time,
) (events.ReportDrafted, report.Sections, error) {
	level, err := stix.ParseTLP("tlp", asked.TLP)
	if err != nil {
		return events.ReportDrafted{}, report.Sections{}, err
	}
	d, check, err := whole.Disclosed(ctx, level)
	if err != nil {
		return events.ReportDrafted{}, report.Sections{}, err
	}
	// After the check, so that one above the level is still known to be withheld where another object names it.
	d = d.WithoutRetracted().WithoutSevered()
	written := report.Report{Sections: report.Draft(d, gap.Find(d, now), report.Type(asked.ReportType), now)}
	if err := check.RedactAll(ctx, written.Writing()...); err != nil {
		return events.ReportDrafted{}, report.Sections{}, err
	}
	sections := written.Sections
	drafted := events.ReportDrafted{
		ReportID: asked.ReportID, InvestigationID: asked.InvestigationID, Title: d.Title,
		ReportType: asked.ReportType, TLP: asked.TLP, Sequence: d.Sequence,
	}
	drafted.SectionsBlob, err = c.storeBlob(
		ctx, func(w io.Writer) error { return json.MarshalWrite(w, sections, json.Deterministic(true)) },
	)
	if err != nil {
		return drafted, sections, fmt.Errorf("store the sections: %w", err)
	}
	drafted.ObjectsBlob, err = c.storeBlob(ctx, func(w io.Writer) error {
		if err := json.MarshalWrite(w, d.ObjectIDs()); err != nil {
			return err
		}
		for object := range d.Objects() {
			if _, err := fmt.Fprintf(w, "\n%s", object); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return drafted, sections, fmt.Errorf("store the objects: %w", err)
	}
	return drafted, sections, nil
}
