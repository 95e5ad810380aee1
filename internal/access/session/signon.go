package session

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// SignOnLifetime is how long a person may take at the sign-on provider.
const SignOnLifetime = 10 * time.Minute

// BeginSignOn notes that the browser with this cookie has left for the provider, and the page that it wants afterwards.
func (s *Store) BeginSignOn(ctx context.Context, cookie, page string) error {
	if err := s.sweep(ctx); err != nil {
		return err
	}
	_, err := s.pool.Exec(ctx, `INSERT INTO custody_session.sign_on VALUES ($1, $2, now() + $3::interval)`,
		hash(cookie), page, SignOnLifetime)
	return explain(err)
}

// TakeSignOn ends a sign-on that is under way. Of all processes, only the first to ask finds it.
func (s *Store) TakeSignOn(ctx context.Context, cookie string) (page string, ok bool, err error) {
	err = s.pool.QueryRow(ctx, `
		DELETE FROM custody_session.sign_on WHERE cookie_hash = $1 AND expires_at > now() RETURNING page`,
		hash(cookie)).Scan(&page)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", false, nil
	}
	return page, err == nil, explain(err)
}
