-- What an investigation was built from. Its nodes exist only in the graph until they are materialized.
CREATE TABLE seed (
    investigation uuid,
    -- storage/rowkey of id.
    key      uuid,
    -- Of the event that first gave it, and its place among that event's seeds.
    sequence bigint  NOT NULL,
    ordinal  integer NOT NULL,
    time     timestamptz NOT NULL,
    -- What to find in observable.value: itself, then what covers it. For a domain, the end of the span that holds its URLs.
    lookups  bytea[] NOT NULL,
    span_end bytea,
    -- What to find in observable.network.
    address  cidr,
    -- For a STIX id, the key of its lower case.
    object   uuid,
    -- A name that has been found needs no node of its own: the object that bears it is the node.
    found    boolean NOT NULL DEFAULT false,
    tenant   text NOT NULL,
    -- The node's STIX id and type.
    id       text NOT NULL,
    type     text NOT NULL,
    -- As casework/correlate reads them.
    kind     text NOT NULL,
    value    text NOT NULL,
    PRIMARY KEY (investigation, key)
);
CREATE INDEX ON seed (tenant);

-- The correlation engine's edges: the target, which is evidence, holds a value of the source, which is a node.
CREATE TABLE correlation (
    investigation uuid,
    source     uuid,
    target     uuid,
    -- Of the relationship that it is once it is materialized.
    key        uuid        NOT NULL,
    sequence   bigint      NOT NULL,
    time       timestamptz NOT NULL,
    confidence smallint    NOT NULL,
    source_id  text NOT NULL,
    target_id  text NOT NULL,
    PRIMARY KEY (investigation, source, target)
);
COMMENT ON TABLE correlation IS 'added at sequence';
