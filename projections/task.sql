-- An investigation's checklist. The rows of a deleted investigation stay, so they count only together with it.
CREATE TABLE task (
    id            uuid PRIMARY KEY,
    investigation uuid   NOT NULL,
    -- Of the event that added it.
    sequence      bigint NOT NULL,
    -- The investigation's, when the task last changed.
    revision      bigint NOT NULL,
    created_at    timestamptz NOT NULL,
    due_at        timestamptz,
    assignee      uuid,
    done          boolean NOT NULL DEFAULT false,
    title         text   NOT NULL
);
CREATE INDEX ON task (investigation, sequence);
CREATE INDEX ON task (assignee, done);
