-- What happened in an investigation: a row for each thing that someone did,
-- and one for all that an ingest or another job put out of one kind.
CREATE TABLE timeline (
    investigation uuid,
    -- Of the first event that the row stands for.
    sequence      bigint,
    time          timestamptz NOT NULL,
    count         bigint NOT NULL DEFAULT 1,
    -- The key of the workspace object that it concerns, if one does.
    object        uuid,
    action        text NOT NULL,
    actor_kind    text NOT NULL,
    actor_id      text NOT NULL,
    actor_name    text NOT NULL,
    target_type   text NOT NULL,
    target_id     text NOT NULL,
    -- What the event says for itself, in a few words.
    detail        text NOT NULL DEFAULT '',
    -- The target is the ingest or the job whose output this row counts.
    output        boolean NOT NULL DEFAULT false,
    PRIMARY KEY (investigation, sequence)
);
CREATE UNIQUE INDEX ON timeline (investigation, target_id, action) WHERE output;
