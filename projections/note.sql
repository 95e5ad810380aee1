CREATE TABLE note (
    investigation uuid,
    sequence      bigint,
    id            uuid NOT NULL,
    author        uuid NOT NULL,
    created_at    timestamptz NOT NULL,
    author_name   text NOT NULL,
    content       text NOT NULL,
    lower_content text NOT NULL,
    PRIMARY KEY (investigation, sequence)
);
COMMENT ON TABLE note IS 'added at sequence';
