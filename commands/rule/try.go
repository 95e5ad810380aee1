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
)

// Test asks for the newest version to judge a fixture, and returns the job's id.
func (c *Commands) Test(ctx context.Context, by auth.Principal, id string, fixture []byte) (string, error) {
	return c.TestUnsaved(ctx, by, id, nil, nil, fixture)
}

// TestUnsaved is Test with an engine or a body in place of the newest version's. It saves no version.
func (c *Commands) TestUnsaved(
	ctx context.Context, by auth.Principal, id string, engine, body *string, fixture []byte,
) (string, error) {
	r, err := c.testable(ctx, by, id)
	if err != nil {
		return "", err
	}
	if _, err := rules.ReadFixture(fixture); err != nil {
		return "", err
	}
	request := events.RuleTestRequested{RuleID: id, JobID: commands.NewID(ctx), Version: r.Version}
	if engine != nil || body != nil {
		request.Version = 0
		request.Body = *cmp.Or(body, &r.Body)
		request.Engine, err = readEngine(*cmp.Or(engine, &r.Engine))
		if err := cmp.Or(err, c.checkSize(request.Body)); err != nil {
			return "", err
		}
	}
	if request.Fixture, err = c.blobs.Put(ctx, fixture); err != nil {
		return "", err
	}
	_, err = c.store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, err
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

// Hunt asks for the newest version to judge the ingests since a time, and returns the job's id.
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
