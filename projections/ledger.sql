-- The Merkle tree's nodes from merkle.StoredLevel up. Its leaves are in append, and its frontier in checkpoint.
CREATE TABLE tree_node (
    level smallint,
    index bigint,
    hash  bytea NOT NULL,
    PRIMARY KEY (level, index)
);

-- This is merkle.Subtrees. Leaves count from 0, and sequences from 1.
CREATE FUNCTION subtree(height integer, n bigint) RETURNS bytea LANGUAGE plpgsql STABLE AS $$
DECLARE
    low  bigint := (n << height) + 1;
    high bigint := (n + 1) << height;
BEGIN
    IF height >= 8 THEN
        RETURN (SELECT hash FROM tree_node WHERE level = height AND index = n);
    END IF;
    RETURN (
        SELECT string_agg(substr(leaves, 32 * greatest(low - first, 0)::integer + 1,
                                 32 * (least(high + 1, first + count) - greatest(low, first))::integer), '' ORDER BY first)
        FROM append WHERE first BETWEEN (SELECT max(first) FROM append WHERE first <= low) AND high
    );
END $$;
