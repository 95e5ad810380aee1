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

-- One row for each Idempotency-Key in use. The id is a hash, so the key itself is not kept.
CREATE TABLE IF NOT EXISTS custody_session.request (
    id          bytea PRIMARY KEY,
    holder      text NOT NULL,
    held_until  timestamptz NOT NULL,
    expires_at  timestamptz NOT NULL,
    fingerprint bytea,
    body_bytes  bigint NOT NULL DEFAULT 0,
    journal     bytea,
    status      int NOT NULL DEFAULT 0,
    header      jsonb,
    answer      bytea
);
CREATE INDEX IF NOT EXISTS request_expiry ON custody_session.request (expires_at);

-- Browsers that are away at the sign-on provider.
CREATE TABLE IF NOT EXISTS custody_session.sign_on (
    cookie_hash bytea PRIMARY KEY,
    page        text        NOT NULL,
    expires_at  timestamptz NOT NULL
);
