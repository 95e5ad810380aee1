-- Users. Passwords are checked against the log, so only a count of their changes is here.
CREATE TABLE account (
    id         uuid PRIMARY KEY,
    tenant     text        NOT NULL,
    username   text        NOT NULL,
    role       text        NOT NULL,
    is_active  boolean     NOT NULL,
    sequence   bigint      NOT NULL,
    created_at timestamptz NOT NULL,
    password_changes integer NOT NULL DEFAULT 0
);
CREATE INDEX ON account (tenant, sequence);
