CREATE SCHEMA IF NOT EXISTS custody_log;

-- This is a stored format: rows are only ever added, and the columns never change.
CREATE TABLE custody_log.event (
    position bigint      PRIMARY KEY,
    revision bigint      NOT NULL,
    created  timestamptz NOT NULL,
    id       uuid        NOT NULL,
    stream   text        COLLATE "C" NOT NULL,
    type     text        NOT NULL,
    metadata bytea       NOT NULL,
    data     bytea       NOT NULL,
    UNIQUE (stream, revision)
);

-- An event that fits a page once compressed stays in its row, which saves two writes and a look-up.
ALTER TABLE custody_log.event
    ALTER metadata SET STORAGE MAIN,
    ALTER data SET STORAGE MAIN;
