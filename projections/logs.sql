-- Every batch of log records. Its status is its job's, and its counts are the sums over its segments.
CREATE TABLE log_batch (
    id         uuid PRIMARY KEY,
    -- Of its first request, which is when it arrived.
    sequence   bigint      NOT NULL,
    time       timestamptz NOT NULL,
    tenant     text        NOT NULL,
    actor_kind text        NOT NULL,
    actor_id   text        NOT NULL,
    actor_name text        NOT NULL,
    -- The newest job: a resend after a failure starts another.
    job        uuid        NOT NULL,
    -- The sequence of that job's request.
    request    bigint      NOT NULL,
    format     text        NOT NULL,
    -- The logsource that the sender stated. An empty text stands for none.
    product    text        NOT NULL,
    service    text        NOT NULL,
    category   text        NOT NULL,
    -- It can be searched if it is kept and not erased.
    kept       boolean     NOT NULL,
    erased     boolean     NOT NULL DEFAULT false
);
CREATE INDEX ON log_batch (tenant, sequence);
CREATE INDEX ON log_batch (job);
CREATE INDEX read_kept_batches ON log_batch (tenant, sequence) WHERE kept AND NOT erased;
CREATE INDEX read_expired ON log_batch (kept, time) WHERE NOT erased;

CREATE TABLE log_segment (
    batch             uuid,
    -- From 0.
    number            integer,
    blob              text    NOT NULL,
    bytes             bigint  NOT NULL,

    -- The rest is set once it has been matched. The filter stays empty if the batch is not kept.
    matched           boolean NOT NULL DEFAULT false,
    filter            text    NOT NULL DEFAULT '',
    first_at          timestamptz,
    last_at           timestamptz,
    records           bigint  NOT NULL DEFAULT 0,
    skipped           bigint  NOT NULL DEFAULT 0,
    without_logsource bigint  NOT NULL DEFAULT 0,
    indicator_matches bigint  NOT NULL DEFAULT 0,
    rule_matches      bigint  NOT NULL DEFAULT 0,
    problems          json,
    failed_rules      json,
    alerts            text[],
    PRIMARY KEY (batch, number)
);
