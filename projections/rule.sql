-- The rules that live.
CREATE TABLE rule (
    id             uuid PRIMARY KEY,
    sequence       bigint  NOT NULL,
    created_at     timestamptz NOT NULL,
    updated_at     timestamptz NOT NULL,
    version        integer NOT NULL,
    active_version integer,
    disabled       boolean NOT NULL DEFAULT false,
    -- That of its stream.
    revision       bigint  NOT NULL DEFAULT 0,
    tenant         text NOT NULL,
    owner          text NOT NULL,
    -- The latest ingest on which it gave no verdict, since its promotion.
    failed_at      timestamptz,
    failed_ingest  uuid,
    failure        text
);
CREATE INDEX ON rule (tenant, sequence);

-- These outlast a deletion, since an ingest that arrived before it is still judged by the rule.
CREATE TABLE rule_version (
    rule        uuid,
    version     integer,
    name        text NOT NULL,
    description text NOT NULL,
    engine      text NOT NULL,
    body        text NOT NULL,
    severity    text NOT NULL,
    author      text NOT NULL,
    tags        text[],
    techniques  text[],
    diagnostics json,
    -- What a search looks through: the name, the description, the tags and the techniques.
    lower_text  text NOT NULL,
    PRIMARY KEY (rule, version)
);

-- A version is at work on the ingests that arrive between two sequences.
CREATE TABLE rule_activation (
    rule    uuid,
    since   bigint,
    until   bigint,
    version integer NOT NULL,
    tenant  text    NOT NULL,
    PRIMARY KEY (rule, since)
);
CREATE INDEX ON rule_activation (tenant, since);

CREATE TABLE rule_audit (
    rule     uuid,
    sequence bigint,
    time     timestamptz NOT NULL,
    version  integer NOT NULL,
    action   text NOT NULL,
    user_id  text NOT NULL,
    changes  text[],
    PRIMARY KEY (rule, sequence)
);
COMMENT ON TABLE rule_audit IS 'added at sequence';

-- A hit is on an ingest, or for a YARA rule on an analysis.
CREATE TABLE rule_hit (
    rule       uuid,
    sequence   bigint,
    time       timestamptz NOT NULL,
    ingest     uuid,
    version    integer NOT NULL,
    object_ids text[],
    analysis   uuid,
    PRIMARY KEY (rule, sequence)
);
COMMENT ON TABLE rule_hit IS 'added at sequence';
CREATE INDEX ON rule_hit (ingest);
