package webhook

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/notice"
)

const (
	// roundTime is how long a round goes on starting calls, and leaseMargin is for recording them.
	roundTime   = 2 * time.Second
	leaseMargin = 2 * time.Second
	// maxPause bounds what a receiver's Retry-After can ask for.
	maxPause = time.Hour
	// brokenPause keeps a failure of our own that lasts, such as a lost blob, from filling the log with rounds.
	brokenPause = time.Minute

	// A chat's new messages wait until none has come for burstQuiet, or the first has waited for burstWait.
	// More than burstSize of one event then become a summary.
	burstQuiet = 2 * time.Second
	burstWait  = 30 * time.Second
	burstSize  = 3
)

// retryWaits follow a message's failures, and add up to more than a day.
var retryWaits = [...]time.Duration{
	2 * time.Second, 10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 4 * time.Hour, 6 * time.Hour, 8 * time.Hour,
}

// round claims a webhook, sends what is due and records how that went.
// If it is cut short, what it has sent is sent again once its lease has run out.
func (s *Sender) round(ctx context.Context, tenant, id string) error {
	backlog, err := s.Tables.WebhookBacklog(ctx, tenant, id)
	if err != nil {
		return err
	}
	w, err := s.Webhooks.folds.Load(ctx, events.WebhookStream(id))
	if err != nil {
		return err
	}
	began := commands.Now()
	claim, ready := w.claim(backlog, began, roundTime+s.Timeout+leaseMargin)
	if !ready {
		return nil
	}
	store, by, stream := s.Webhooks.store, auth.System(tenant), events.DeliveriesStream(id)
	claimed, err := store.Append(ctx, by, stream, backlog.Revision, claim)
	if err != nil {
		return unlessTaken(err)
	}
	outcome, sendErr := s.sendDue(ctx, w, began)
	if sendErr != nil && ctx.Err() == nil {
		outcome.PausedUntil = commands.Now().Add(brokenPause)
	}

	// A shutdown must not lose the outcome, which also ends the lease.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Timeout)
	defer cancel()
	_, err = store.Append(ctx, by, stream, claimed.Revision, outcome)
	return errors.Join(sendErr, unlessTaken(err))
}

// unlessTaken drops the error of having lost a round to another process.
func unlessTaken(err error) error {
	if errors.Is(err, eventlog.ErrConflict) {
		return nil
	}
	return err
}

// claim decides whether a round starts now, and which bursts it makes summaries of.
func (w webhook) claim(b notice.Backlog, now time.Time, lease time.Duration) (_ events.DeliveriesClaimed, ready bool) {
	claim := events.DeliveriesClaimed{WebhookID: w.id, LeaseUntil: now.Add(lease), Through: b.Through}
	growing, overdue := false, false
	if w.Format != notice.Standard {
		for _, burst := range b.Bursts {
			growing = growing || now.Sub(burst.Last) < burstQuiet
			overdue = overdue || now.Sub(burst.First) >= burstWait
			if burst.Count > burstSize {
				claim.Summarised = append(claim.Summarised, burst.Event)
			}
		}
	}
	return claim, w.Enabled && !now.Before(b.BusyUntil) && (overdue || !growing)
}

// sendDue returns the attempts that it made, even with an error.
func (s *Sender) sendDue(ctx context.Context, w webhook, began time.Time) (events.DeliveriesAttempted, error) {
	outcome := events.DeliveriesAttempted{WebhookID: w.id}
	due, err := s.Tables.DueMessages(ctx, w.tenant, w.id, began)
	if err != nil {
		return outcome, err
	}
	for _, d := range due {
		attempt, pause, err := s.send(ctx, w, d.Message)
		if err != nil {
			return outcome, err
		}
		now := commands.Now()
		if attempt.Error != "" && d.Attempts < len(retryWaits) {
			attempt.RetryAt = now.Add(retryWaits[d.Attempts])
		}
		outcome.Attempts = append(outcome.Attempts, attempt)
		switch {
		case attempt.Status == http.StatusGone:
			return outcome, s.disableGone(ctx, w, attempt.Error)
		case pause > 0:
			outcome.PausedUntil = now.Add(min(pause, maxPause))
			return outcome, nil
		case now.Sub(began) > roundTime:
			return outcome, nil
		}
	}
	return outcome, nil
}

// disableGone spares a webhook that has been given another URL meanwhile.
func (s *Sender) disableGone(ctx context.Context, called webhook, reason string) error {
	return s.Webhooks.change(ctx, auth.System(called.tenant), called.id, func(w webhook) ([]events.Event, error) {
		if w.URL != called.URL {
			return nil, nil
		}
		return w.disable(reason), nil
	})
}
