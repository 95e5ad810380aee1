-- The personal tokens that have not been revoked.
CREATE TABLE token (
    id         uuid PRIMARY KEY,
    account    uuid        NOT NULL,
    name       text        NOT NULL,
    digest     text        NOT NULL,
    sequence   bigint      NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz
);
CREATE INDEX ON token (account, sequence);
