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
