-- The TAXII date added. Each version of an object has a place in a collection: the sequence of the event
-- that added it, and a rank among all that this event added. A first version stands at object.first
-- in the workspace and at evidence.sequence in an investigation, so an ingest of new objects needs no row here.

-- The event with this sequence is dated at, in microseconds since 1970, and each one after it a microsecond later,
-- up to the next row. There is a row wherever the log's time runs ahead of that, and after an event that has ranks.
CREATE TABLE clock (
    sequence bigint PRIMARY KEY,
    at       bigint NOT NULL
);
COMMENT ON TABLE clock IS 'added at sequence';
CREATE INDEX ON clock (at);

CREATE FUNCTION date_of(event bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT at + event - sequence FROM clock WHERE sequence <= event ORDER BY sequence DESC LIMIT 1
$$;

-- The versions that stand elsewhere: a later one, one that became current again, and one whose marking came after it.
-- In an investigation a row counts only if it is later than the filing.
CREATE TABLE placed (
    -- An investigation's id, or for a workspace storage/rowkey of the tenant and no text.
    collection uuid,
    version    bigint,
    sequence   bigint NOT NULL,
    rank       bigint NOT NULL,
    -- The object's.
    type       text   NOT NULL,
    PRIMARY KEY (version, collection)
);
CREATE INDEX ON placed (collection, sequence, rank);
CREATE INDEX ON placed (collection, type, sequence, rank);

-- The versions that name a marking which has not arrived, in runs of any length.
CREATE TABLE waiting (
    marking  uuid,
    first    bigint,
    versions bigint[] NOT NULL,
    PRIMARY KEY (marking, first)
);

-- What TAXII needs to know of an ingest beyond its receipt.
CREATE TABLE provenance (
    ingest     uuid PRIMARY KEY,
    entries    integer NOT NULL,
    by_custody boolean NOT NULL,
    typed      boolean NOT NULL
);
