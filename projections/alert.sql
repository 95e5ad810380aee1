-- Every alert of the queue. The table alert holds those that a SIEM reports of a red team run.
CREATE TABLE raised_alert (
    id           uuid PRIMARY KEY,
    -- Of the event that opened it, and of the last by which an analyst changed it.
    sequence     bigint NOT NULL,
    revision     bigint NOT NULL,
    opened_at    timestamptz NOT NULL,
    tenant       text NOT NULL,
    kind         text NOT NULL,
    title        text NOT NULL,
    severity     text NOT NULL,
    -- The key that detection/queue gives its value, rule or sample.
    subject      uuid NOT NULL,
    value        text,
    -- As value in observable.
    value_key    bytea,
    indicator_id text,
    known_since  timestamptz,
    retroactive  boolean NOT NULL,
    rule         uuid,
    rule_version integer,
    -- A SHA-256, and the upload that opened it.
    sample       text,
    analysis     uuid,

    -- These sum its matches up. The last of those was recorded at matched_at.
    count        bigint   NOT NULL DEFAULT 0,
    tlp          smallint NOT NULL DEFAULT 0,
    first_seen   timestamptz,
    last_seen    timestamptz,
    matched_at   timestamptz,

    status        text NOT NULL DEFAULT 'new',
    resolution    text,
    assignee      uuid,
    investigation uuid
) WITH (fillfactor = 70);
CREATE INDEX ON raised_alert (tenant, sequence);
CREATE INDEX ON raised_alert (tenant, status, sequence);
CREATE INDEX ON raised_alert (tenant, opened_at);
CREATE INDEX ON raised_alert (subject, status);

-- One row for each value or rule in each segment or ingest, which is what keeps it from counting twice.
CREATE TABLE alert_match (
    key      uuid PRIMARY KEY,
    sequence bigint NOT NULL,
    count    bigint NOT NULL,
    alert    uuid   NOT NULL,
    batch    uuid,
    ingest   uuid,
    -- These differ from the alert's only in an overflow.
    rule     uuid,
    value    text,
    tenant   text NOT NULL,
    analysis uuid
);
COMMENT ON TABLE alert_match IS 'added at sequence';
CREATE INDEX ON alert_match (alert, ingest);
CREATE INDEX ON alert_match (tenant, sequence);
CREATE INDEX ON alert_match (rule, batch) WHERE rule IS NOT NULL AND batch IS NOT NULL;
CREATE INDEX ON alert_match (batch) WHERE batch IS NOT NULL;

CREATE TABLE alert_example (
    alert     uuid,
    sequence  bigint,
    -- Its place among the examples of its event.
    place     integer,
    record    text NOT NULL,
    -- Set if the record is an object of the workspace.
    object_id text,
    PRIMARY KEY (alert, sequence, place)
);
COMMENT ON TABLE alert_example IS 'added at sequence';

-- What analysts did. The three fields are as they left them, but NULL where the alert was only investigated.
CREATE TABLE alert_action (
    alert         uuid,
    sequence      bigint,
    time          timestamptz NOT NULL,
    tenant        text NOT NULL,
    user_id       text NOT NULL,
    status        text,
    resolution    text,
    assignee      uuid,
    changes       text[],
    note          text,
    investigation uuid,
    PRIMARY KEY (alert, sequence)
);
COMMENT ON TABLE alert_action IS 'added at sequence';
CREATE INDEX ON alert_action (tenant, sequence);
