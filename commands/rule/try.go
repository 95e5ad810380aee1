package rule

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/samples/analysis"
)

// Test asks for the newest version to judge a fixture, and returns the job's id.
func (c *Commands) Test(ctx context.Context, by auth.Principal, id string, fixture []byte) (string, error) {
	return c.TestUnsaved(ctx, by, id, nil, nil, fixture)
}

// TestUnsaved is Test with an engine or a body in place of the newest version's. It saves no version.
func (c *Commands) TestUnsaved(
	ctx context.Context, by auth.Principal, id string, engine, body *string, fixture []byte,
) (string, error) {
	request, runs, err := c.testRequest(ctx, by, id, engine, body)
	switch {
	case err != nil:
		return "", err
	case runs == rules.YARA:
		return "", fault.Invalid("analysis_id is required: a YARA rule is tested on a sample, and not on a fixture")
	case len(fixture) == 0:
		return "", fault.Invalid("fixture is required")
	}
	if _, err := rules.ReadFixture(fixture); err != nil {
		return "", err
	}
	if request.Fixture, err = c.blobs.Put(ctx, fixture); err != nil {
		return "", err
	}
	_, err = c.store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, err
}

// Analyses finds an analysis of a tenant.
type Analyses interface {
	Analysis(ctx context.Context, tenant, id string) (analysis.Record, error)
}

// TestOnSample is [Commands.TestUnsaved] for a YARA rule, which scans the sample of an analysis.
func (c *Commands) TestOnSample(
	ctx context.Context, by auth.Principal, id string, engine, body *string, analysisID string, analyses Analyses,
) (string, error) {
	request, runs, err := c.testRequest(ctx, by, id, engine, body)
	if err := cmp.Or(err, by.Need(auth.SampleRead)); err != nil {
		return "", err
	}
	if runs != rules.YARA {
		return "", fault.Invalid("analysis_id: only a YARA rule scans a sample, and the engine of this one is %s", runs)
	}
	if request.AnalysisID, err = input.UUID("analysis_id", analysisID); err != nil {
		return "", err
	}
	if record, err := analyses.Analysis(ctx, by.Tenant, request.AnalysisID); err != nil {
		return "", err
	} else if record.ErasedAt != nil {
		return "", analysis.ErrErased
	}
	_, err = c.store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, err
}

// testRequest also returns the engine that the test will run.
func (c *Commands) testRequest(
	ctx context.Context, by auth.Principal, id string, engine, body *string,
) (_ events.RuleTestRequested, runs string, _ error) {
	r, err := c.testable(ctx, by, id)
	request := events.RuleTestRequested{RuleID: id, JobID: commands.NewID(ctx), Version: r.Version}
	if err != nil || engine == nil && body == nil {
		return request, r.Engine, err
	}
	request.Version, request.Body = 0, *cmp.Or(body, &r.Body)
	request.Engine, err = readEngine(*cmp.Or(engine, &r.Engine))
	return request, request.Engine, cmp.Or(err, c.checkSize(request.Body))
}

// Fixture returns the objects of a test.
func (c *Commands) Fixture(ctx context.Context, request events.RuleTestRequested) rules.Source {
	return func(w io.Writer) error {
		fixture, err := c.blobs.Get(ctx, request.Fixture)
		if err != nil {
			return err
		}
		objects, err := rules.ReadFixture(fixture)
		if err != nil {
			return err
		}
		return rules.Standalone(objects)(w)
	}
}

// Hunt asks for the newest version to judge the ingests or samples since a time, and returns the job's id.
func (c *Commands) Hunt(ctx context.Context, by auth.Principal, id string, since time.Time) (string, error) {
	return c.HuntWithLogs(ctx, by, id, since, false)
}

// HuntWithLogs is Hunt, which with logs also judges the batches that have come since then and are kept.
func (c *Commands) HuntWithLogs(ctx context.Context, by auth.Principal, id string, since time.Time, logs bool) (string, error) {
	r, err := c.testable(ctx, by, id)
	if err != nil {
		return "", err
	}
	if logs && r.Engine != rules.YAML {
		return "", fault.Invalid("logs: only a Sigma rule sees logs, and the engine of this one is %s", r.Engine)
	}
	request := events.HuntRequested{RuleID: id, JobID: commands.NewID(ctx), Version: r.Version, Since: since, Logs: logs}
	_, err = c.store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, err
}

func (c *Commands) testable(ctx context.Context, by auth.Principal, id string) (Rule, error) {
	r, err := c.folds.Load(ctx, events.RuleStream(id))
	if err != nil {
		return r, err
	}
	return r, r.may(by, auth.RuleTest)
}
