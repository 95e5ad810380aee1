-- Every source. One that is deleted stays, since its objects still name it.
CREATE TABLE source (
    id                uuid PRIMARY KEY,
    sequence          bigint      NOT NULL,
    created_at        timestamptz NOT NULL,
    tenant            text        NOT NULL,
    kind              text        NOT NULL,
    deleted           boolean     NOT NULL DEFAULT false,

    -- Of the last change to the settings, in which an empty text stands for none.
    revision          bigint  NOT NULL,
    name              text    NOT NULL,
    url               text    NOT NULL,
    has_credential    boolean NOT NULL,
    interval_minutes  integer,
    tlp               text    NOT NULL,
    reliability       text    NOT NULL,
    expire_after_days integer,
    value_column      text    NOT NULL,
    enabled           boolean NOT NULL,

    next_poll_at      timestamptz,
    last_poll_at      timestamptz,
    last_success_at   timestamptz,
    -- When it last confirmed all that its lists hold: by a poll, or by an edition that it was sent.
    listed_at         timestamptz,
    last_error        text,
    -- The polls that have failed since the last success.
    failures          integer NOT NULL DEFAULT 0
);
CREATE INDEX ON source (tenant, sequence);
