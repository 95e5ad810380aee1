-- Every job, of every kind. The live ones are the queue, which only suggests: a claim is decided on the job's stream.
CREATE TABLE job (
    id               uuid PRIMARY KEY,
    -- Of the event that asked for it, whose actor is the owner.
    sequence         bigint NOT NULL,
    request_revision bigint NOT NULL,
    request_stream   text   NOT NULL,
    tenant           text   NOT NULL,
    owner_kind       text   NOT NULL,
    owner_id         text   NOT NULL,
    kind             text   NOT NULL,
    priority         bigint NOT NULL,

    -- pending, running, success, failed or cancelled.
    status           text   NOT NULL DEFAULT 'pending',
    -- Of the last append to the job's own stream.
    revision         bigint NOT NULL DEFAULT -1,
    lease_until      timestamptz,
    progress         double precision NOT NULL DEFAULT 0,
    message          text   NOT NULL DEFAULT '',
    error            text,
    -- As it was recorded: jsonb would refuse or alter some valid JSON.
    result           bytea,
    result_blob      text   NOT NULL DEFAULT ''
);
CREATE INDEX ON job (kind, priority, sequence) WHERE status IN ('pending', 'running');
CREATE INDEX ON job (owner_id, sequence) INCLUDE (owner_kind, tenant);

-- Totals that cost the same however many jobs an owner has had.
CREATE TABLE job_count (
    owner_id   text,
    owner_kind text,
    tenant     text,
    kind       text,
    n          bigint NOT NULL,
    PRIMARY KEY (owner_id, owner_kind, tenant, kind)
);
