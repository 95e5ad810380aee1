-- One row for each analysis.
CREATE TABLE verdict (
    analysis uuid PRIMARY KEY,
    parent   uuid,
    -- Of the event that accepted it, and of the last that changed this row.
    sequence bigint NOT NULL,
    revised  bigint NOT NULL,
    -- Of the last judgement on its own stream.
    revision bigint NOT NULL DEFAULT -1,
    level_at timestamptz,
    -- Its own job has ended; so have those of all that it holds, and the verdict is shown.
    ended    boolean NOT NULL DEFAULT false,
    settled  boolean NOT NULL DEFAULT false,
    tenant   text NOT NULL,
    -- The reasons in the file itself; and the level and the gravest reasons with all that it holds.
    own      jsonb NOT NULL DEFAULT '[]',
    level    text  NOT NULL DEFAULT 'nothing_found',
    reasons  jsonb NOT NULL DEFAULT '[]'
);
CREATE INDEX ON verdict (parent) WHERE parent IS NOT NULL;
CREATE INDEX ON verdict (tenant, level);
CREATE INDEX ON verdict (tenant, revised);
CREATE INDEX ON verdict USING gin (own jsonb_path_ops) WITH (fastupdate = off);

-- What an indicator can cover of a file: its hashes, its sender and its links, in that order.
CREATE TABLE analysis_value (
    analysis uuid,
    sequence bigint,
    place    integer,
    -- As value in observable.
    value    bytea NOT NULL,
    kind     text  NOT NULL,
    text     text  NOT NULL,
    PRIMARY KEY (analysis, sequence, place)
);
COMMENT ON TABLE analysis_value IS 'added at sequence';
CREATE INDEX ON analysis_value (value);

-- Sums up a file and its children, and then each file that holds it, for as long as that changes anything.
-- Judged says that a recorded judgement is the cause. Without one, the first release's results keep their dates.
CREATE FUNCTION roll_up_verdict(changed uuid, event bigint, event_time timestamptz, judged boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    file       uuid := changed;
    gravest    jsonb;
    worst      text;
    held_ended boolean;
BEGIN
    WHILE file IS NOT NULL LOOP
        SELECT coalesce(jsonb_agg(reason ORDER BY rank, sequence, n), '[]') INTO gravest FROM (
            SELECT reason, array_position('{malicious,suspicious,incomplete}'::text[], reason ->> 'level') AS rank, sequence, n
            FROM (SELECT own, 0 FROM verdict WHERE analysis = file
                  UNION ALL SELECT reasons, sequence FROM verdict WHERE parent = file) AS found (reasons, sequence),
                 jsonb_array_elements(reasons) WITH ORDINALITY AS listed (reason, n)
            ORDER BY rank, sequence, n LIMIT 100) ranked;
        worst := coalesce(gravest -> 0 ->> 'level', 'nothing_found');
        held_ended := NOT EXISTS (SELECT FROM verdict WHERE parent = file AND NOT settled);
        UPDATE verdict SET reasons = gravest, level = worst, settled = ended AND held_ended, revised = event,
            level_at = CASE WHEN (judged OR revision >= 0) AND worst <> CASE WHEN level_at IS NULL THEN 'nothing_found' ELSE level END
                            THEN greatest(event_time, level_at + interval '1 millisecond') ELSE level_at END
        WHERE analysis = file AND (file = changed OR (reasons, settled) <> (gravest, ended AND held_ended))
        RETURNING parent INTO file;
    END LOOP;
END $$;
