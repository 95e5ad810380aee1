-- The entries that have not been removed. One that has expired stays, and no longer counts.
CREATE TABLE allowlist (
    id         uuid PRIMARY KEY,
    sequence   bigint      NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz,
    count      integer NOT NULL,
    skipped    integer NOT NULL,
    tenant     text    NOT NULL,
    created_by json    NOT NULL,
    reason     text    NOT NULL,
    -- The first values, and unless it is empty, the blob that holds them all.
    listed     text[]  NOT NULL,
    blob       text    NOT NULL
);
CREATE INDEX ON allowlist (tenant, sequence);
