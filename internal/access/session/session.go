package session

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// Lifetime is how long a login lasts, whether or not it is used.
const Lifetime = 24 * time.Hour

// Session is a login that has just begun.
type Session struct {
	Cookie    string
	ExpiresAt time.Time
}

// Start logs a user in under a new random cookie.
func (s *Store) Start(ctx context.Context, userID string) (Session, error) {
	if err := s.sweep(ctx); err != nil {
		return Session{}, err
	}
	session := Session{Cookie: rand.Text() + rand.Text()}
	err := s.pool.QueryRow(ctx, `
		INSERT INTO custody_session.login VALUES ($1, $2, date_trunc('second', now()) + $3::interval) RETURNING expires_at`,
		hash(session.Cookie), userID, Lifetime).Scan(&session.ExpiresAt)
	session.ExpiresAt = session.ExpiresAt.UTC()
	return session, explain(err)
}

// User returns whose login the cookie is, if it still is one.
func (s *Store) User(ctx context.Context, cookie string) (userID string, ok bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT user_id FROM custody_session.login WHERE cookie_hash = $1 AND expires_at > now()`,
		hash(cookie)).Scan(&userID)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", false, nil
	}
	return userID, err == nil, explain(err)
}

// End ends one login.
func (s *Store) End(ctx context.Context, cookie string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM custody_session.login WHERE cookie_hash = $1`, hash(cookie))
	return explain(err)
}

// EndOthers ends every login of a user but the one with the cookie.
func (s *Store) EndOthers(ctx context.Context, userID, cookie string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM custody_session.login WHERE user_id = $1 AND cookie_hash <> $2`, userID, hash(cookie))
	return explain(err)
}

// EndAll ends every login of a user.
func (s *Store) EndAll(ctx context.Context, userID string) error { return s.EndOthers(ctx, userID, "") }

// CSRFToken returns the token that belongs to a cookie. It cannot be worked out from the stored hash, nor the cookie from it.
func CSRFToken(cookie string) string { return hex.EncodeToString(hash("csrf:" + cookie)) }

func hash(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}
