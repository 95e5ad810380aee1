-- The service keys that have not been revoked. The two built-in keys are settings, and are not here.
CREATE TABLE service_key (
    id         uuid PRIMARY KEY,
    tenant     text        NOT NULL,
    name       text        NOT NULL,
    scopes     text[]      NOT NULL,
    producer   text        NOT NULL,
    max_tlp    text        NOT NULL,
    digest     text        NOT NULL,
    sequence   bigint      NOT NULL,
    created_at timestamptz NOT NULL
);
CREATE INDEX ON service_key (tenant, sequence);
