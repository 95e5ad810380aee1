-- One row: how far every other table is. Its lock is the only election among projectors.
-- Every release reads it to decide on an upgrade, so it never loses a column.
CREATE TABLE checkpoint (
    version          text   NOT NULL,
    -- The last event seen, whoever wrote it.
    commit_position  bigint NOT NULL DEFAULT 0,
    prepare_position bigint NOT NULL DEFAULT 0,
    -- The last event of ours, by which another log is noticed.
    sequence         bigint NOT NULL DEFAULT 0,
    event_id         uuid   NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000',
    event_commit     bigint NOT NULL DEFAULT 0,
    event_prepare    bigint NOT NULL DEFAULT 0,
    -- The Merkle tree over those events, the key of its seals, the largest seal, and the last event that calls for one.
    frontier         bytea  NOT NULL DEFAULT '',
    verifier_key     text   NOT NULL DEFAULT '',
    sealed           bigint NOT NULL DEFAULT 0,
    written          bigint NOT NULL DEFAULT 0,
    -- Tenants whose access or markings miss a parked event. Their reads are refused.
    blocked_tenants  text[] NOT NULL DEFAULT '{}'
);

-- Events that could not be applied. They are still in the log and in the history.
CREATE TABLE parked (
    sequence bigint PRIMARY KEY,
    type     text NOT NULL,
    tenant   text NOT NULL,
    cause    text NOT NULL,
    -- It is why its tenant is among blocked_tenants.
    blocks   boolean NOT NULL
);
COMMENT ON TABLE parked IS 'added at sequence';

-- The version of each group of tables; see parts.go.
CREATE TABLE part (
    name    text PRIMARY KEY,
    version text NOT NULL
);
