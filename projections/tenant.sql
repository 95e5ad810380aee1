CREATE TABLE tenant (
    id         text PRIMARY KEY,
    name       text        NOT NULL,
    sequence   bigint      NOT NULL,
    created_at timestamptz NOT NULL
);

-- No event creates this one. It takes its time from the creation of the log.
INSERT INTO tenant VALUES ('default', 'default', 0, 'epoch');
