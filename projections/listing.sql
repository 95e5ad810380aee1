-- A carrier is a source, or else a sender. Each of its editions, or of its parts such as a MISP event, is a list:
-- an arrival puts an object on the list, and a withdrawal takes it off. What a source is sent outside any list
-- is on that of its editions, which are its whole. Any other arrival holds its object for good.

CREATE TABLE withdrawal (
    sequence bigint NOT NULL,
    ingest   uuid   NOT NULL,
    key      uuid   NOT NULL,
    -- As in arrival.
    part     text COLLATE "C"
);
COMMENT ON TABLE withdrawal IS 'added at sequence';
CREATE INDEX ON withdrawal (sequence);
CREATE INDEX ON withdrawal (key);
CREATE INDEX read_withdrawals ON withdrawal (ingest);

-- What each list has now, with the arrival that last put it there. It follows a retraction at once.
-- The table object has the same in short, for the reads that cannot afford this.
CREATE VIEW listing AS
SELECT tenant, carrier, source, part, key, id, sequence, version, fingerprint, ingest FROM (
    SELECT DISTINCT ON (s.key, s.part, i.carrier, i.source, i.tenant) i.tenant, i.carrier, i.source, s.*
    FROM ingest i, LATERAL (
        -- Without a fingerprint, the next edition that has the object decides it, and so renews it from then on.
        SELECT ingest, part, key, id, sequence, version, CASE WHEN i.edition OR part IS NOT NULL THEN fingerprint END AS fingerprint
        FROM arrival WHERE ingest = i.id AND version IS NOT NULL AND (i.source IS NOT NULL OR part IS NOT NULL)
        UNION ALL SELECT ingest, part, key, NULL, sequence, NULL, NULL FROM withdrawal WHERE ingest = i.id
    ) s
    WHERE NOT i.retracted
    ORDER BY s.key, s.part, i.carrier, i.source, i.tenant, s.sequence DESC
) last WHERE version IS NOT NULL;
