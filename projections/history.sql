-- Where each event is in the log, by the append: an ingest of a million objects makes
-- a few thousand rows. The events themselves are read from the log.
CREATE TABLE append (
    -- The sequence and the revision of its first event.
    first      bigint PRIMARY KEY,
    revision   bigint      NOT NULL,
    time       timestamptz NOT NULL,
    -- The latest time up to here. Writers' clocks differ, so only this rises with the sequence.
    reached    timestamptz NOT NULL,
    count      integer     NOT NULL,
    stream     text NOT NULL,
    tenant     text NOT NULL,
    actor_id   text NOT NULL,
    -- In lower case.
    actor_name text NOT NULL,
    -- Each distinct type, with the offsets of its first and its last event.
    types      text[]    NOT NULL,
    type_from  integer[] NOT NULL,
    type_to    integer[] NOT NULL,
    -- The Merkle hash of each event, concatenated.
    leaves     bytea NOT NULL
);
COMMENT ON TABLE append IS 'added at first';
ALTER TABLE append ALTER leaves SET STORAGE EXTERNAL;
CREATE INDEX ON append (reached, first);
CREATE INDEX ON append (stream, first);
CREATE INDEX ON append (tenant, first);
CREATE INDEX ON append (actor_id);
CREATE INDEX ON append (actor_name);
CREATE INDEX ON append USING gin (types);
CREATE INDEX ON append USING brin (time) WITH (autosummarize = on);

-- What an append concerns, with the offsets of the first and the last event that does.
-- The object of an ingest decision is not here: arrival has a row for it already.
CREATE TABLE subject (
    -- storage/rowkey of the id in lower case, in no tenant.
    key         uuid,
    append      bigint,
    offset_from integer NOT NULL,
    offset_to   integer NOT NULL,
    PRIMARY KEY (key, append)
);
COMMENT ON TABLE subject IS 'added at append';
