-- A carrier is a source, or else a sender. Each of its editions, or of its parts such as a MISP event, is a list:
-- an arrival puts an object on the list, and a withdrawal takes it off. Any other arrival holds its object for good.

CREATE TABLE withdrawal (
    sequence bigint NOT NULL,
    ingest   uuid   NOT NULL,
    key      uuid   NOT NULL,
    -- As in arrival.
    part     text
);
COMMENT ON TABLE withdrawal IS 'added at sequence';
CREATE INDEX ON withdrawal (sequence);
CREATE INDEX ON withdrawal (key);
CREATE INDEX read_withdrawals ON withdrawal (ingest);

-- What each list has now, with the arrival that last put it there. It follows a retraction at once.
-- The table object has the same in short, for the reads that cannot afford this.
CREATE VIEW listing AS
SELECT i.tenant, i.carrier, i.source, a.part, a.key, a.id, a.sequence, a.version, a.ingest
FROM arrival a JOIN ingest i ON i.id = a.ingest
WHERE a.version IS NOT NULL AND (i.edition OR a.part IS NOT NULL) AND NOT i.retracted AND NOT EXISTS (
    SELECT FROM (
        SELECT sequence, ingest, part, false AS ends FROM arrival WHERE key = a.key AND version IS NOT NULL
        UNION ALL SELECT sequence, ingest, part, true FROM withdrawal WHERE key = a.key OFFSET 0
    ) later, LATERAL (SELECT * FROM ingest WHERE id = later.ingest OFFSET 0) l
    WHERE later.sequence > a.sequence AND later.part IS NOT DISTINCT FROM a.part AND l.carrier = i.carrier
      AND (later.ends OR l.edition OR later.part IS NOT NULL) AND NOT l.retracted
);
