package rule

import (
	"context"
	"io"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/rules"
)

// Test asks for the newest version to judge a fixture, and returns the job's id.
func (c *Commands) Test(ctx context.Context, by auth.Principal, id string, fixture []byte) (string, error) {
	version, err := c.newest(ctx, by, id)
	if err != nil {
		return "", err
	}
	if _, err := rules.ReadFixture(fixture); err != nil {
		return "", err
	}
	request := events.RuleTestRequested{RuleID: id, JobID: uuid.NewString(), Version: version}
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
	version, err := c.newest(ctx, by, id)
	if err != nil {
		return "", err
	}
	request := events.HuntRequested{RuleID: id, JobID: uuid.NewString(), Version: version, Since: since}
	_, err = c.store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, err
}

func (c *Commands) newest(ctx context.Context, by auth.Principal, id string) (version int, err error) {
	r, err := c.folds.Load(ctx, events.RuleStream(id))
	if err != nil {
		return 0, err
	}
	return r.Version, r.may(by, auth.RuleTest)
}
