-- Users. Passwords are checked against the log, so only a count of their changes is here.
CREATE TABLE account (
    id         uuid PRIMARY KEY,
    tenant     text        NOT NULL,
    username   text        NOT NULL,
    role       text        NOT NULL,
    is_active  boolean     NOT NULL,
    sequence   bigint      NOT NULL,
    created_at timestamptz NOT NULL,
    password_changes integer NOT NULL DEFAULT 0,
    -- The sign-on provider; empty for a local user.
    issuer     text        NOT NULL,
    -- No group gave a role at the latest sign-on, so the user may not act.
    no_group   boolean     NOT NULL
);
CREATE INDEX ON account (tenant, sequence);
