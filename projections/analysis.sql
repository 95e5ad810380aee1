CREATE TABLE analysis (
    id           uuid PRIMARY KEY,
    sequence     bigint NOT NULL,
    size         bigint NOT NULL,
    submitted_at timestamptz NOT NULL,
    started_at   timestamptz,
    static_at    timestamptz,
    -- When the last stage ended.
    ended_at     timestamptz,
    completed_at timestamptz,
    -- The newest job.
    job          uuid,
    parent       uuid,
    -- The top of a child's tree, if its event names that.
    upload       uuid,
    priority     integer NOT NULL,
    timeout      integer NOT NULL,
    tenant       text NOT NULL,
    sha256       text NOT NULL,
    sha1         text NOT NULL,
    md5          text NOT NULL,
    name         text NOT NULL,
    lower_name   text NOT NULL,
    mime         text NOT NULL,
    decision     text NOT NULL,
    submitter    text NOT NULL,
    tlp          text NOT NULL DEFAULT '',
    notes        text,
    unpacked     boolean NOT NULL DEFAULT false,
    -- What its reader found: the codes of the findings, and the causes of not_opened.
    opened       boolean NOT NULL DEFAULT false,
    format       text NOT NULL DEFAULT '',
    findings     text[],
    not_opened   text[],
    content_blob text NOT NULL DEFAULT '',

    -- Where it is, and where a release returns it to. Hold is the reason of a quarantine.
    state        text NOT NULL DEFAULT 'queued',
    hold         text,
    status       text GENERATED ALWAYS AS (CASE WHEN hold IS NULL THEN state ELSE 'quarantined' END) STORED,
    stages       jsonb NOT NULL,

    -- Its reputation. The verdict on it has a table of its own.
    verdict      text NOT NULL,
    detections   integer,
    engines      integer,
    last_seen    timestamptz,
    signatures      text[],
    deep_signatures text[],
    alarming     boolean NOT NULL,

    imphash      text NOT NULL DEFAULT '',
    ssdeep       text NOT NULL DEFAULT '',
    tlsh         text NOT NULL DEFAULT '',
    near_duplicate_of    uuid,
    near_duplicate_score double precision,
    network_isolation boolean NOT NULL DEFAULT false,
    evasion_observed  boolean NOT NULL DEFAULT false,
    static_blob    text NOT NULL DEFAULT '',
    behaviour_blob text NOT NULL DEFAULT '',

    -- The first erasure that covers it, with the sequence and the time of that event.
    erasure         uuid,
    erased_sequence bigint,
    erased_at       timestamptz
);
CREATE INDEX ON analysis (tenant, sequence);
CREATE INDEX ON analysis (tenant, status, sequence);
CREATE INDEX ON analysis (sha256);
CREATE INDEX ON analysis (sha1);
CREATE INDEX ON analysis (md5);
CREATE INDEX ON analysis (job);
CREATE INDEX ON analysis (parent) WHERE parent IS NOT NULL;
CREATE INDEX ON analysis (upload) WHERE upload IS NOT NULL;
CREATE INDEX ON analysis (submitted_at) WHERE parent IS NULL AND erasure IS NULL;
CREATE INDEX ON analysis (id) WHERE erasure IS NOT NULL;

CREATE TABLE analysis_tag (
    analysis         uuid,
    investigation_id text,
    sequence         bigint NOT NULL,
    link_type        text NOT NULL,
    tenant_label     text NOT NULL,
    only_own_of      text NOT NULL,
    PRIMARY KEY (analysis, investigation_id)
);
CREATE INDEX ON analysis_tag (investigation_id);
