package session

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/platform/fault"
)

const (
	// requestLifetime is how long a request is known after its last attempt began.
	requestLifetime = 24 * time.Hour
	// lease is how long a repeat waits for an attempt whose process has died.
	lease      = 5 * time.Second
	firstPoll  = 10 * time.Millisecond
	slowPoll   = 500 * time.Millisecond
	writeLimit = 10 * time.Second
)

// Sent identifies what a request's caller sent, without holding any of it.
type Sent struct {
	Fingerprint []byte
	BodyBytes   int64
}

// Answer is a response that is kept for a repeat.
type Answer struct {
	Status int
	Header map[string][]string
	Body   []byte
}

// Request is a request with an idempotency key, as earlier attempts left it.
// Unless it is answered, this attempt holds it, and must end with Finish or Release.
type Request struct {
	// Sent and Journal are empty if no attempt came as far as an append or an answer.
	Sent    Sent
	Journal []byte
	// Answer has the status 0 until there is one.
	Answer Answer

	store        *Store
	id           []byte
	holder       string
	stopRenewing context.CancelFunc
}

// Claim returns the request with this id, once it is answered or no other attempt holds it.
// It holds a lease and not a connection, so slow requests cannot use up the pool.
func (s *Store) Claim(ctx context.Context, id []byte) (*Request, error) {
	if err := s.sweep(ctx); err != nil {
		return nil, err
	}
	r := &Request{store: s, id: id, holder: rand.Text()}
	for pause := firstPoll; ; pause = min(2*pause, slowPoll) {
		if err := r.tryClaim(ctx); err == nil {
			return r, nil
		} else if !errors.Is(err, pgx.ErrNoRows) {
			return nil, explain(err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, fault.Unavailable(ctx.Err(), "an earlier request with this Idempotency-Key is still under way")
		}
	}
}

func (r *Request) tryClaim(ctx context.Context) error {
	err := r.store.pool.QueryRow(ctx, `
		INSERT INTO custody_session.request AS r (id, holder, held_until, expires_at)
		VALUES ($1, $2, now() + $3::interval, now() + $4::interval)
		ON CONFLICT (id) DO UPDATE SET holder = $2, held_until = excluded.held_until, expires_at = excluded.expires_at
		WHERE r.status = 0 AND r.held_until <= now()
		RETURNING fingerprint, body_bytes, journal`,
		r.id, r.holder, lease, requestLifetime).Scan(&r.Sent.Fingerprint, &r.Sent.BodyBytes, &r.Journal)
	if errors.Is(err, pgx.ErrNoRows) {
		return r.store.pool.QueryRow(ctx, `
			SELECT fingerprint, body_bytes, status, header, answer FROM custody_session.request WHERE id = $1 AND status > 0`,
			r.id).Scan(&r.Sent.Fingerprint, &r.Sent.BodyBytes, &r.Answer.Status, &r.Answer.Header, &r.Answer.Body)
	}
	if err == nil {
		var renewing context.Context
		renewing, r.stopRenewing = context.WithCancel(context.WithoutCancel(ctx))
		go r.renew(renewing)
	}
	return err
}

func (r *Request) renew(ctx context.Context) {
	for ticks := time.Tick(lease / 4); ; {
		select {
		case <-ticks:
			// A lease that lapses is safe: once another attempt has taken over, Save refuses this one.
			_ = r.write(ctx, `UPDATE custody_session.request SET held_until = now() + $3::interval`, lease)
		case <-ctx.Done():
			return
		}
	}
}

// Save keeps the journal for a later attempt. It fails if one has already taken over.
func (r *Request) Save(ctx context.Context, sent Sent, journal []byte) error {
	return r.write(ctx, `UPDATE custody_session.request SET fingerprint = $3, body_bytes = $4, journal = $5`,
		sent.Fingerprint, sent.BodyBytes, journal)
}

// Finish keeps the answer, which every repeat then gets.
func (r *Request) Finish(ctx context.Context, sent Sent, answer Answer) error {
	r.stopRenewing()
	return r.write(ctx, `
		UPDATE custody_session.request
		SET fingerprint = $3, body_bytes = $4, status = $5, header = $6, answer = $7, journal = NULL`,
		sent.Fingerprint, sent.BodyBytes, answer.Status, answer.Header, answer.Body)
}

// Release ends an attempt without an answer. With keep, the next goes on from the journal; without, the key is unused.
func (r *Request) Release(ctx context.Context, keep bool) error {
	r.stopRenewing()
	if keep {
		return r.write(ctx, `UPDATE custody_session.request SET held_until = now(), holder = ''`)
	}
	return r.write(ctx, `DELETE FROM custody_session.request`)
}

// write changes the row if this attempt still holds it, whether or not the caller has hung up.
func (r *Request) write(ctx context.Context, statement string, args ...any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeLimit)
	defer cancel()
	done, err := r.store.pool.Exec(ctx, statement+` WHERE id = $1 AND holder = $2`, append([]any{r.id, r.holder}, args...)...)
	if err == nil && done.RowsAffected() == 0 {
		return fault.Unavailable(nil, "a later request with this Idempotency-Key has taken over")
	}
	return explain(err)
}
