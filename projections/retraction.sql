-- Every retraction. One that was undone stays, and covers nothing.
CREATE TABLE retraction (
    id          uuid PRIMARY KEY,
    sequence    bigint      NOT NULL,
    time        timestamptz NOT NULL,
    tenant      text NOT NULL,
    actor_kind  text NOT NULL,
    actor_id    text NOT NULL,
    actor_name  text NOT NULL,
    -- One of the two is set.
    source      uuid,
    ingest      uuid,
    reason      text    NOT NULL,
    objects     integer NOT NULL,
    values_lost integer NOT NULL,
    -- The newest job: undoing starts another.
    job         uuid NOT NULL,
    undone_at   timestamptz
);
CREATE INDEX ON retraction (tenant, sequence);

-- The ingests that each retraction names, whether or not it was undone.
CREATE VIEW retraction_ingest AS
SELECT id AS retraction, ingest FROM retraction WHERE ingest IS NOT NULL
UNION ALL
SELECT r.id, i.id FROM retraction r JOIN ingest i ON i.source = r.source;
