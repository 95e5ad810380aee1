-- Running totals of a tenant's new objects, samples and rule hits, with a row for each append that adds to one.
-- How many came in any span of time is the difference of two rows.
CREATE TABLE tally (
    tenant   text,
    kind     text,
    -- Never before that of the row before: writers' clocks differ.
    time     timestamptz,
    -- Of the append's first event.
    sequence bigint,
    total    bigint NOT NULL,
    PRIMARY KEY (tenant, kind, time, sequence)
);
COMMENT ON TABLE tally IS 'added at sequence';
