CREATE TABLE preference (
    account uuid,
    -- storage/rowkey of the preference's key, which may be too long to index.
    key     uuid,
    -- As it was recorded: jsonb would refuse or alter some valid JSON.
    value   bytea,
    -- Unless it is empty, the blob that holds the value instead.
    blob    text NOT NULL,
    PRIMARY KEY (account, key)
);
