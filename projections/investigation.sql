-- The investigations that live. A tombstone deletes the row, and with it the right to file.
CREATE TABLE investigation (
    id           uuid PRIMARY KEY,
    tenant       text   NOT NULL,
    owner        uuid   NOT NULL,
    members      uuid[] NOT NULL DEFAULT '{}',
    -- Of the event that created it.
    sequence     bigint NOT NULL,
    -- Of the last event on its stream.
    revision     bigint NOT NULL,
    created_at   timestamptz NOT NULL,
    updated_at   timestamptz NOT NULL,
    status       text   NOT NULL DEFAULT 'open',
    campaign_ids text[] NOT NULL DEFAULT '{}',
    assignee     uuid,
    due_at       timestamptz,
    -- Empty while there is none.
    severity     text   NOT NULL DEFAULT '',
    resolution   text   NOT NULL DEFAULT '',
    visibility   text   NOT NULL DEFAULT 'members',
    tags         text[] NOT NULL DEFAULT '{}',
    title        text   NOT NULL,
    description  text   NOT NULL,
    -- For searching. Go lowers them, since what Postgres makes of a letter depends on the database's locale.
    lower_title       text NOT NULL,
    lower_description text NOT NULL,
    lower_tags        text[] NOT NULL DEFAULT '{}'
);
CREATE INDEX ON investigation (assignee);
CREATE INDEX ON investigation (tenant, sequence);
