package verdict

import (
	"cmp"
	"context"

	"github.com/custody/custody/commands/alert"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/samples/analysis"
)

// deservesAlert holds for an upload, not for what it holds, and not for a verdict that an analysis of the first release was only given.
func deservesAlert(r analysis.Record) bool {
	return r.ParentID == nil && r.Judged != nil && r.Judged.Level == analysis.Malicious && r.Judging.LevelAt != nil
}

// finding counts once for an upload, however often its verdict becomes malicious.
func (c *Commands) finding(ctx context.Context, r analysis.Record) (alert.Finding, error) {
	_, level, err := c.Tables.Tree(ctx, r.ID)
	f := alert.Finding{
		Sample: r.SHA256, AnalysisID: r.ID, SampleName: cmp.Or(r.Name, r.SHA256), Severity: "high",
		TLP: level, Count: 1, FirstSeen: r.SubmittedAt, LastSeen: r.SubmittedAt,
	}
	for _, reason := range r.Judged.Reasons {
		if reason.Level != analysis.Malicious {
			break
		}
		marked, _ := stix.ParseTLP("tlp", reason.TLP) // without one, it is none
		f.TLP, f.Examples = max(f.TLP, marked), append(f.Examples, reason.Message)
		if f.IndicatorID == "" {
			f.IndicatorID, f.KnownSince = reason.IndicatorID, reason.KnownSince
		}
	}
	f.Retroactive = f.KnownSince.After(r.SubmittedAt)
	return f, err
}
