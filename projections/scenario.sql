CREATE TABLE feed (
    id            uuid PRIMARY KEY,
    sequence      bigint NOT NULL,
    ingested_at   timestamptz NOT NULL,
    name          text NOT NULL,
    source_type   text NOT NULL,
    source_id     text NOT NULL,
    technique_ids text[]
);
COMMENT ON TABLE feed IS 'added at sequence';

CREATE TABLE scenario (
    id            uuid PRIMARY KEY,
    sequence      bigint NOT NULL UNIQUE,
    created_at    timestamptz NOT NULL,
    feed          uuid NOT NULL,
    name          text NOT NULL,
    description   text NOT NULL,
    technique_ids text[],
    unsupported   text[],
    status        text NOT NULL DEFAULT 'active',
    -- Counts its updates.
    revision      integer NOT NULL DEFAULT 0
);
CREATE INDEX ON scenario (feed);
