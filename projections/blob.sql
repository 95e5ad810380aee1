-- Each blob that an event names, until an erasure says that it no longer does.
CREATE TABLE named_blob (
    hash     text COLLATE "C",
    sequence bigint,
    -- For a blob of the class log, its batch.
    batch    uuid,
    -- For a sample, its password or its findings, the analysis. A blob with neither cannot be erased.
    analysis uuid,
    PRIMARY KEY (hash, sequence)
);
CREATE INDEX ON named_blob (batch) WHERE batch IS NOT NULL;
CREATE INDEX ON named_blob (analysis) WHERE analysis IS NOT NULL;
