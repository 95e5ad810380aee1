-- Every report that has been drafted. One is read through its investigation, and so goes with it.
CREATE TABLE report (
    id             uuid PRIMARY KEY,
    investigation  uuid   NOT NULL,
    -- Of the event that drafted it, and of the last one that the draft rests on.
    sequence       bigint NOT NULL,
    rests_on       bigint NOT NULL,
    created_at     timestamptz NOT NULL,
    updated_at     timestamptz NOT NULL,
    author_id      text   NOT NULL,
    author_name    text   NOT NULL,
    type           text   NOT NULL,
    tlp            text   NOT NULL,
    title          text   NOT NULL,
    sections_blob  text   NOT NULL,
    objects_blob   text   NOT NULL,
    -- The texts that replace the draft's, by the name of their section.
    edits          jsonb  NOT NULL DEFAULT '{}',
    -- Counts its edits and its publishing.
    revision       integer NOT NULL DEFAULT 0,

    -- Unset while it is a draft.
    published_at   timestamptz,
    publisher_id   text   NOT NULL DEFAULT '',
    publisher_name text   NOT NULL DEFAULT '',
    sha256         text   NOT NULL DEFAULT ''
);
CREATE INDEX ON report (investigation, sequence);
