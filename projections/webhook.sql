-- The webhooks that live.
CREATE TABLE webhook (
    id              uuid PRIMARY KEY,
    sequence        bigint      NOT NULL,
    created_at      timestamptz NOT NULL,
    tenant          text        NOT NULL,

    -- Of the last change to the settings.
    revision        bigint  NOT NULL,
    host            text    NOT NULL,
    events          text[],
    format          text    NOT NULL,
    min_severity    text    NOT NULL,
    max_tlp         text    NOT NULL,
    enabled         boolean NOT NULL,
    -- Set if Custody itself disabled it.
    disabled_reason text,

    -- Of the stream of its rounds: the revision, the end of a lease or a pause, and the last sequence that one has seen.
    round_revision  bigint,
    busy_until      timestamptz,
    claimed_through bigint NOT NULL DEFAULT 0
);
CREATE INDEX ON webhook (tenant, sequence);

-- A message, listed by the event that it tells of.
CREATE TABLE webhook_delivery (
    webhook         uuid,
    id              uuid,
    sequence        bigint      NOT NULL,
    created_at      timestamptz NOT NULL,
    event           text        NOT NULL,
    subject         text        NOT NULL,
    -- An alert's severity as its place among them, from 1.
    gravity         integer,
    data            json,
    -- The message that tells of this one as well. That one counts them all.
    summary         uuid,
    count           integer NOT NULL DEFAULT 1,

    attempts        integer NOT NULL DEFAULT 0,
    -- Set while it is to be sent by itself.
    next_attempt_at timestamptz,
    last_attempt_at timestamptz,
    response_status integer,
    error           text,
    PRIMARY KEY (webhook, id)
);
CREATE INDEX ON webhook_delivery (webhook, sequence);
CREATE INDEX ON webhook_delivery (webhook, next_attempt_at) WHERE next_attempt_at IS NOT NULL;
CREATE INDEX ON webhook_delivery (webhook, summary) WHERE summary IS NOT NULL;
