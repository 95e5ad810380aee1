CREATE TABLE ingest (
    id         uuid PRIMARY KEY,
    -- Of its first request, which is when it arrived.
    sequence   bigint NOT NULL,
    time       timestamptz NOT NULL,
    tenant     text NOT NULL,
    actor_kind text NOT NULL,
    actor_id   text NOT NULL,
    actor_name text NOT NULL,
    -- The newest job: a resend after a failure or a cancellation starts another.
    job        uuid NOT NULL,
    filed      integer NOT NULL DEFAULT 0,
    unfiled    integer NOT NULL DEFAULT 0,
    rejected   integer NOT NULL DEFAULT 0
);
CREATE INDEX ON ingest (tenant, time);
