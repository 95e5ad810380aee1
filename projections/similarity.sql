-- The sketches of each analysis that has any, under the sequence of the event that gave them.
CREATE TABLE similarity_sketch (
    sequence bigint PRIMARY KEY,
    analysis uuid NOT NULL UNIQUE,
    tenant   text NOT NULL,
    byte     bytea,
    opcode   bytea
);
COMMENT ON TABLE similarity_sketch IS 'added at sequence';
CREATE INDEX ON similarity_sketch (tenant);

-- The index that samples/similarity describes. A tree belongs to one tenant and one flavour.
CREATE TABLE similarity_leaf (
    tree   bigint,
    path   bigint,
    sketch bigint,
    PRIMARY KEY (tree, path, sketch)
);
COMMENT ON TABLE similarity_leaf IS 'added at sketch';
