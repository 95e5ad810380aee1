// Package verdict judges analyses, keeps each verdict true to the workspace's indicators, and raises the alert of a malicious upload.
//
// A judgement is of one file by itself, so none waits for another: the read models sum up a tree. It is decided on the
// read models, and appended at the revision that they showed. One that an indicator overtook meanwhile is put right by
// the review that follows every judgement.
package verdict

import (
	"context"
	"errors"
	"log/slog"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/alert"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/samples/analysis"
)

// Tables are what verdicts read of the read models.
type Tables interface {
	Cases(ctx context.Context, tenant string, ids []string) ([]analysis.Case, error)
	Findings(ctx context.Context, r analysis.Record) (analysis.Findings, error)
	Tree(ctx context.Context, id string) ([]analysis.Member, stix.TLP, error)
	TenantsToReview(ctx context.Context, after kept.Point) (tenants []string, now kept.Point, err error)
	VerdictsToReview(ctx context.Context, tenant string, w kept.Window) (ids []string, err error)
}

// Commands are the verbs of a verdict.
type Commands struct {
	Store  *commands.Store
	Tables Tables
	Alerts *alert.Commands
	Logger *slog.Logger
}

// Judge records the verdict on an analysis whose last stage has ended, unless it has one.
func (c *Commands) Judge(ctx context.Context, by auth.Principal, analysisID string) error {
	cases, err := c.Tables.Cases(ctx, by.Tenant, []string{analysisID})
	if err != nil || len(cases) == 0 || cases[0].Judging.Revision != eventlog.NoStream {
		return err
	}
	sandboxed, err := c.sandboxed(ctx, cases[0].Record)
	if err != nil {
		return err
	}
	return c.record(ctx, by, cases[0].Record, cases[0].Judge(sandboxed))
}

// sandboxed reports whether a sandbox found a file malicious. A recorded judgement has said so already.
func (c *Commands) sandboxed(ctx context.Context, r analysis.Record) (bool, error) {
	if r.BehaviourBlob == "" || r.Judging.Revision != eventlog.NoStream {
		return false, nil
	}
	found, err := c.Tables.Findings(ctx, r)
	return found.Behaviour.Malicious, err
}

// record gives way to a judgement that came first. It appends this one last, so that its revision is the stream's.
func (c *Commands) record(
	ctx context.Context, by auth.Principal, r analysis.Record, reasons []analysis.Reason, requests ...events.Event,
) error {
	judged := events.AnalysisJudged{AnalysisID: r.ID, Level: analysis.LevelOf(reasons)}
	for _, reason := range reasons {
		judged.Reasons = append(judged.Reasons, events.VerdictReason(reason))
	}
	_, err := c.Store.Append(ctx, by, events.VerdictStream(r.ID), r.Judging.Revision, append(requests, judged)...)
	if errors.Is(err, eventlog.ErrConflict) {
		return nil
	}
	return err
}
