-- Every retraction. One that was undone stays, and covers nothing.
CREATE TABLE retraction (
    id                uuid PRIMARY KEY,
    sequence          bigint      NOT NULL,
    time              timestamptz NOT NULL,
    tenant            text  NOT NULL,
    made_by           jsonb NOT NULL,
    -- One of the two is set.
    source            uuid,
    ingest            uuid,
    reason            text    NOT NULL,
    -- As in events.RetractionImpact.
    objects           integer NOT NULL,
    objects_retracted integer NOT NULL,
    objects_reverted  integer NOT NULL,
    values_lost       integer NOT NULL,
    values_regained   integer NOT NULL,
    -- The newest job: undoing starts another.
    job               uuid NOT NULL,
    undone_at         timestamptz,
    undone_by         jsonb
);
CREATE INDEX ON retraction (tenant, sequence);

-- The ingests that each retraction names, whether or not it was undone.
CREATE VIEW retraction_ingest AS
SELECT id AS retraction, ingest FROM retraction WHERE ingest IS NOT NULL
UNION ALL
SELECT r.id, i.id FROM retraction r JOIN ingest i ON i.source = r.source;
