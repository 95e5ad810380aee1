-- Users. Passwords are checked against the log, so nothing of them is here.
CREATE TABLE account (
    id         uuid PRIMARY KEY,
    tenant     text        NOT NULL,
    username   text        NOT NULL,
    role       text        NOT NULL,
    is_active  boolean     NOT NULL,
    sequence   bigint      NOT NULL,
    created_at timestamptz NOT NULL
);
CREATE INDEX ON account (tenant, sequence);
