CREATE TABLE hypothesis (
    id            uuid PRIMARY KEY,
    investigation uuid   NOT NULL,
    author        uuid   NOT NULL,
    -- Of the event that added it.
    sequence      bigint NOT NULL,
    -- The investigation's, when the hypothesis last changed.
    revision      bigint NOT NULL,
    created_at    timestamptz NOT NULL,
    updated_at    timestamptz NOT NULL,
    credibility   smallint NOT NULL,
    reliability   text   NOT NULL,
    status        text   NOT NULL,
    title         text   NOT NULL,
    description   text   NOT NULL,
    tags          text[] NOT NULL,
    -- Ids of filed objects.
    supporting    text[] NOT NULL,
    refuting      text[] NOT NULL
);
CREATE INDEX ON hypothesis (investigation, sequence);
