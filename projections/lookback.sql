-- Each tenant's newest search of its kept logs for values that have become live. Its status is its job's.
CREATE TABLE lookback (
    tenant     text PRIMARY KEY,
    job        uuid        NOT NULL,
    -- It covers the history after one point, and up to its own request.
    after      bigint      NOT NULL,
    after_time timestamptz NOT NULL,
    up_to      bigint      NOT NULL,
    up_to_time timestamptz NOT NULL
);
