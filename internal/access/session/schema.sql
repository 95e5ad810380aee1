CREATE SCHEMA IF NOT EXISTS custody_session;

CREATE TABLE IF NOT EXISTS custody_session.login (
    cookie_hash bytea PRIMARY KEY,
    user_id     uuid        NOT NULL,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX IF NOT EXISTS login_user ON custody_session.login (user_id);

-- When an address was last let through to try a password, oldest first.
CREATE TABLE IF NOT EXISTS custody_session.attempt (
    address text PRIMARY KEY,
    times   timestamptz[] NOT NULL
);
