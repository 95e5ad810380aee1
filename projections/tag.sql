-- The team's own labels on an object.
CREATE TABLE tagged (
    key    uuid PRIMARY KEY,
    tags   text[] NOT NULL,
    -- Each in lower case, and the hashes of their words.
    folded text[] NOT NULL,
    words  bigint[] NOT NULL
);
CREATE INDEX ON tagged USING gin (folded);
CREATE INDEX ON tagged USING gin (words);
