package webhook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/notice"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/outbound"
)

// drainedBytes of an answer are read, so that its connection can be used again.
const drainedBytes = 4 << 10

// Tables lists the messages that wait. It only suggests work: a round's claim proves that it was current.
type Tables interface {
	WaitingWebhooks(ctx context.Context) ([]notice.Waiting, error)
	WebhookBacklog(ctx context.Context, tenant, id string) (notice.Backlog, error)
	DueMessages(ctx context.Context, tenant, id string, now time.Time) ([]notice.Due, error)
}

// Sender calls the receivers.
type Sender struct {
	Webhooks *Commands
	Tables   Tables
	Client   *outbound.Client
	// Timeout bounds one call.
	Timeout time.Duration
	// Origin is where browsers reach the UI.
	Origin string
}

// Test sends one message at once, also for a webhook that is disabled, and returns its id. It is not retried.
func (s *Sender) Test(ctx context.Context, by auth.Principal, id string) (string, error) {
	w, err := s.Webhooks.folds.Load(ctx, events.WebhookStream(id))
	if err != nil {
		return "", err
	}
	if err := w.visibleTo(by); err != nil {
		return "", err
	}
	test := notice.Notice{Event: notice.Test, Time: commands.Now(), Data: map[string]any{"id": id}}
	attempt, _, err := s.send(ctx, w, notice.Message{ID: commands.NewID(ctx), Count: 1, Notices: []notice.Notice{test}})
	if err != nil {
		return "", err
	}
	return attempt.DeliveryID, s.Webhooks.change(ctx, by, id, func(w webhook) ([]events.Event, error) {
		return []events.Event{events.WebhookTested{WebhookID: id, DeliveryAttempt: attempt}}, w.visibleTo(by)
	})
}

// send makes one attempt, and says how long the receiver asked to be left alone. Its error is never the receiver's.
func (s *Sender) send(ctx context.Context, w webhook, m notice.Message) (events.DeliveryAttempt, time.Duration, error) {
	attempt := events.DeliveryAttempt{DeliveryID: m.ID}
	request, body, err := s.request(ctx, w, m)
	if err != nil {
		return attempt, 0, fmt.Errorf("prepare a message of webhook %s: %w", w.id, err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, outbound.Failf("the server did not answer within %v", s.Timeout))
	defer cancel()
	answer, err := s.Client.Post(ctx, request, body)
	if failure, ok := errors.AsType[*outbound.Failure](err); ok {
		attempt.Status, attempt.Error = failure.Status, stix.Printable(failure.Message)
		return attempt, failure.Pause, nil
	} else if err != nil {
		return attempt, 0, err
	}
	defer answer.Body.Close()
	_, _ = io.CopyN(io.Discard, answer.Body, drainedBytes) // only the status counts
	attempt.Status = answer.StatusCode
	return attempt, 0, nil
}

func (s *Sender) request(ctx context.Context, w webhook, m notice.Message) (r outbound.Request, body []byte, _ error) {
	address, err := s.Webhooks.blobs.GetSecret(ctx, w.URL)
	if err != nil {
		return r, nil, err
	}
	if r.URL, err = url.Parse(string(address)); err != nil {
		return r, nil, errors.New("its URL cannot be read") // the parser's own error would quote it
	}
	r.Tenant, r.Limit = w.tenant, math.MaxInt64
	r.Credential.Username = r.URL.User.Username()
	r.Credential.Password, _ = r.URL.User.Password()

	ceiling, _ := stix.ParseTLP("max_tlp", w.MaxTLP) // it was written from a level
	if body, err = (notice.Audience{Format: w.Format, MaxTLP: ceiling, Origin: s.Origin}).Body(m); err != nil {
		return r, nil, err
	}
	key, err := s.Webhooks.blobs.GetSecret(ctx, w.credential)
	r.Header = notice.Key(key).Sign(m.ID, time.Now(), body)
	return r, body, err
}
