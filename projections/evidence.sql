-- What is filed. The rows of a deleted investigation stay, here and in its other tables, since moving them
-- to the past would take as long as filing them did. So they count only together with their investigation.
CREATE TABLE evidence (
    key           uuid,
    investigation uuid,
    -- Of the event that first filed it.
    sequence      bigint      NOT NULL,
    filed_at      timestamptz NOT NULL,
    -- An analyst set the link, so ingests and correlation leave it alone.
    decided       boolean     NOT NULL DEFAULT false,
    confidence    smallint,
    type          text NOT NULL,
    origin        text NOT NULL,
    link_type     text NOT NULL,
    -- The object's, repeated so that an investigation's lists of ids need no join.
    id            text NOT NULL,
    PRIMARY KEY (key, investigation)
);
-- One ordered run for each row of evidence_count. Reads merge the runs that they want,
-- so this one index serves the order of filing under every filter.
CREATE INDEX read_evidence ON evidence (investigation, type, link_type, sequence, key);

-- What an analyst took out, which nothing but an analyst files again.
CREATE TABLE evidence_barred (
    investigation uuid,
    key           uuid,
    -- Of the event that took it out.
    sequence      bigint      NOT NULL,
    rejected_at   timestamptz NOT NULL,
    reason        text NOT NULL,
    -- As they stood in evidence, or as a seed's node showed them.
    filed_at      timestamptz NOT NULL,
    confidence    smallint,
    type          text NOT NULL,
    origin        text NOT NULL,
    link_type     text NOT NULL,
    id            text NOT NULL,
    -- Names a seed that is no object of the workspace.
    seed_value    text,
    PRIMARY KEY (investigation, key)
);

-- Totals that cost the same for 100 objects as for 100,000. Triggers keep them, once for each statement.
CREATE TABLE evidence_count (
    investigation uuid,
    type          text,
    link_type     text,
    n             bigint NOT NULL,
    PRIMARY KEY (investigation, type, link_type)
);

CREATE FUNCTION count_evidence() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO evidence_count AS c
    SELECT investigation, type, link_type, count(*) * TG_ARGV[0]::integer FROM changed GROUP BY 1, 2, 3
    ON CONFLICT (investigation, type, link_type) DO UPDATE SET n = c.n + excluded.n;
    RETURN NULL;
END $$;

CREATE TRIGGER inserted     AFTER INSERT ON evidence REFERENCING NEW TABLE AS changed EXECUTE FUNCTION count_evidence('1');
CREATE TRIGGER updated_to   AFTER UPDATE ON evidence REFERENCING NEW TABLE AS changed EXECUTE FUNCTION count_evidence('1');
CREATE TRIGGER updated_from AFTER UPDATE ON evidence REFERENCING OLD TABLE AS changed EXECUTE FUNCTION count_evidence('-1');
CREATE TRIGGER deleted      AFTER DELETE ON evidence REFERENCING OLD TABLE AS changed EXECUTE FUNCTION count_evidence('-1');
