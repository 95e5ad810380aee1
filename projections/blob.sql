-- Each blob that an event names, until an erasure says that it no longer does.
CREATE TABLE named_blob (
    hash     text COLLATE "C",
    sequence bigint,
    -- For a blob of the class log, its batch.
    batch    uuid,
    PRIMARY KEY (hash, sequence)
);
CREATE INDEX ON named_blob (batch) WHERE batch IS NOT NULL;
