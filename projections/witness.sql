-- Each witness's last cosignature, and its failure since.
CREATE TABLE witness (
    key         text PRIMARY KEY,
    name        text    NOT NULL,
    size        bigint  NOT NULL DEFAULT 0,
    cosigned_at timestamptz,
    error       text    NOT NULL DEFAULT '',
    refused     boolean NOT NULL DEFAULT false
);
