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
    source     uuid,
    -- Whose lists it changes: the source's id, or else the sender's.
    carrier    text COLLATE "C" NOT NULL,
    edition    boolean NOT NULL,
    -- A retraction covers it. Its objects follow as that retraction's job proceeds.
    retracted  boolean NOT NULL,
    -- As in its request. The changes are NULL unless the body was compared.
    changes     json,
    passed_over integer NOT NULL,
    filed      integer NOT NULL DEFAULT 0,
    unfiled    integer NOT NULL DEFAULT 0,
    rejected   integer NOT NULL DEFAULT 0
);
CREATE INDEX ON ingest (tenant, time);
CREATE INDEX ON ingest (source, sequence) WHERE source IS NOT NULL;
CREATE INDEX ON ingest (carrier);
