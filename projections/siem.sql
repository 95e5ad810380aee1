-- The clusters that sweeps ask.
CREATE TABLE siem (
    id            uuid PRIMARY KEY,
    sequence      bigint      NOT NULL,
    created_at    timestamptz NOT NULL,
    tenant        text        NOT NULL,

    name           text    NOT NULL,
    url            text    NOT NULL,
    index_pattern  text    NOT NULL,
    time_field     text    NOT NULL,
    has_credential boolean NOT NULL
);
CREATE INDEX ON siem (tenant, sequence);
