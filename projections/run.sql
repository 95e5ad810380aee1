CREATE TABLE run (
    id            uuid PRIMARY KEY,
    sequence      bigint NOT NULL UNIQUE,
    queued_at     timestamptz NOT NULL,
    scenario      uuid NOT NULL,
    scenario_name text NOT NULL,
    technique_ids text[] NOT NULL,
    triggered_by  text NOT NULL,
    requested_by  json NOT NULL,
    dry_run       boolean NOT NULL,
    token         text NOT NULL,
    investigation text NOT NULL,
    probe         bytea,
    changed_at    timestamptz NOT NULL,

    status        text NOT NULL DEFAULT 'queued',
    error         text NOT NULL DEFAULT '',
    -- The number of the last step that was started.
    begun         integer NOT NULL DEFAULT 0,
    started_at    timestamptz,
    completed_at  timestamptz
);
CREATE INDEX ON run (scenario, sequence);
CREATE INDEX ON run (id) WHERE completed_at IS NULL;

-- What each step recorded. The view result has what is shown of it.
CREATE TABLE step (
    run         uuid,
    step        integer,
    id          uuid NOT NULL,
    sequence    bigint NOT NULL,
    executed_at timestamptz NOT NULL,
    technique   text NOT NULL,
    tactic      text NOT NULL,
    status      text NOT NULL,
    error       text NOT NULL,
    rules       jsonb NOT NULL,
    -- JSON lists, as they were recorded.
    findings    bytea NOT NULL,
    evidence    bytea NOT NULL,
    PRIMARY KEY (run, step)
);
COMMENT ON TABLE step IS 'added at sequence';

CREATE TABLE alert (
    run       uuid,
    technique text,
    source    text,
    id        text,
    sequence  bigint NOT NULL,
    PRIMARY KEY (run, technique, source, id)
);
COMMENT ON TABLE alert IS 'added at sequence';

CREATE TABLE drill (
    id     text PRIMARY KEY,
    run    uuid NOT NULL,
    step   integer NOT NULL,
    visits integer NOT NULL DEFAULT 0,
    UNIQUE (run, step)
);

-- Alerts and visits come before or after a step's record, so they are added when it is read.
CREATE VIEW result AS
SELECT s.run, s.step, s.id, s.sequence, s.executed_at, s.technique, s.tactic, s.error, s.findings, s.evidence, d.visits,
       s.rules || coalesce(a.alerts, '[]') AS detected_by,
       CASE WHEN a.alerts IS NOT NULL THEN 'detected' WHEN s.status = 'partial' AND d.visits > 0 THEN 'success' ELSE s.status END AS status
FROM step s
LEFT JOIN drill d USING (run, step)
CROSS JOIN LATERAL (
    SELECT jsonb_agg(jsonb_build_object('kind', 'alert', 'id', id, 'name', source) ORDER BY sequence) AS alerts
    FROM alert WHERE run = s.run AND technique = s.technique AND s.status <> 'dry_run'
) a;
