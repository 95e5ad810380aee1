-- Every authorisation, revocation, kill, lift and authorised step. The gates themselves are checked against the log.
CREATE TABLE engagement (
    sequence   bigint PRIMARY KEY,
    time       timestamptz NOT NULL,
    action     text NOT NULL,
    actor      json NOT NULL,
    operator   text,
    token      text,
    run        text,
    technique  text,
    reason     text,
    expires_at timestamptz
);
COMMENT ON TABLE engagement IS 'added at sequence';
CREATE INDEX ON engagement (token) WHERE action = 'authorized';
CREATE INDEX ON engagement (sequence) WHERE action <> 'step_authorized';

-- The settings that processes started with, each time that they differed from the last.
CREATE TABLE gates (
    sequence          bigint PRIMARY KEY,
    flag              boolean NOT NULL,
    unlock            boolean NOT NULL,
    kill_key_required boolean NOT NULL
);
COMMENT ON TABLE gates IS 'added at sequence';
