-- What people and keys did, one row for each event.
CREATE TABLE activity (
    sequence    bigint PRIMARY KEY,
    time        timestamptz NOT NULL,
    id          uuid NOT NULL,
    tenant      text NOT NULL,
    action      text NOT NULL,
    actor_kind  text NOT NULL,
    actor_id    text NOT NULL,
    actor_name  text NOT NULL,
    target_type text NOT NULL,
    target_id   text NOT NULL
);
COMMENT ON TABLE activity IS 'added at sequence';
CREATE INDEX ON activity (tenant, sequence);
CREATE INDEX ON activity (action, sequence);
CREATE INDEX ON activity (actor_id, sequence);
CREATE INDEX ON activity (time);

-- Totals that cost the same however long the log is.
CREATE TABLE activity_count (
    tenant text,
    action text,
    n      bigint NOT NULL,
    PRIMARY KEY (tenant, action)
);

-- What an action can be about. A row outlasts its thing, so that a deletion has a name too.
CREATE TABLE activity_target (
    tenant text,
    id     text,
    name   text,
    -- The latest value of each field, or its digest, by which the next change is told.
    fields jsonb NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE activity_detail (
    sequence bigint PRIMARY KEY,
    detail   text
);
COMMENT ON TABLE activity_detail IS 'added at sequence';
