-- Keys are storage/rowkey of the tenant and the STIX id. All tables here but object and
-- marking are only ever added to, and carry as few indexes as the reads allow: they take the bulk of an ingest.

-- One row for each ingest decision. It is the receipt's entry and the object's history;
-- where it brought new content (digest is set), it is also that version.
CREATE TABLE arrival (
    sequence      bigint PRIMARY KEY,
    time          timestamptz NOT NULL,
    ingest        uuid    NOT NULL,
    index         integer NOT NULL,
    outcome       text    NOT NULL,
    investigation uuid,
    link_type     text,
    warnings      json,
    key           uuid,
    id            text NOT NULL,
    -- The arrival that holds its content: this one, or an earlier one. NULL for a rejected entry.
    version       bigint,
    -- The part of its carrier's lists that it belongs to, if it has one; see listing.sql.
    part          text COLLATE "C",
    -- As in the decision.
    fingerprint   bigint,
    part_modified timestamptz,
    -- Its content was known, and yet it changed the object: an earlier version is current again, or it is back on a list.
    restores      boolean,

    digest        uuid,
    label         text,
    confidence    smallint,
    -- Set on a relationship.
    relation      text,
    source        uuid,
    target        uuid,
    -- Hashes of the words that it is found by.
    words         bigint[],
    -- As the columns of object, but of this version alone.
    own_type      text,
    own_origin    text,
    own_revoked   boolean,
    own_level     smallint,
    own_markings  uuid[],
    own_modified  text COLLATE "C",
    -- What names a version without modified, in the same form: its created, or else its arrival.
    dated         text COLLATE "C",
    spec_version  text,
    -- Its origin is one of Custody's own tools; it is a sample's indicator without evidence of malice.
    claims_custody boolean,
    unproven       boolean,
    -- As it was sent: jsonb would refuse or alter some valid JSON.
    body          bytea
) WITH (toast_tuple_target = 8160);
COMMENT ON TABLE arrival IS 'added at sequence';
ALTER TABLE arrival ALTER words SET STORAGE EXTERNAL;
CREATE INDEX read_receipt ON arrival (ingest, index);
CREATE INDEX read_unchanged ON arrival (ingest) WHERE version <> sequence;
CREATE INDEX ON arrival (key);
CREATE INDEX read_parts ON arrival (part) WHERE part IS NOT NULL;
CREATE INDEX read_words ON arrival USING gin (words) WHERE words IS NOT NULL;
DO $$ BEGIN
    EXECUTE 'ALTER TABLE arrival ALTER body SET COMPRESSION lz4';
EXCEPTION WHEN feature_not_supported OR syntax_error THEN
    -- This Postgres has only its slower default.
END $$;

-- A retraction changes whole pages of rows at once. With room beside each for its successor, no index is written.
CREATE TABLE object (
    key      uuid PRIMARY KEY,
    -- The sequences of its first arrival, and of the arrival that is its current version.
    first    bigint NOT NULL,
    version  bigint NOT NULL,
    -- The TLP (intel/stix) that needs no look-up, and the markings that do; see tlp_of.
    level    smallint NOT NULL,
    markings uuid[],
    -- The same over all its versions, which is what counts while it has no modified.
    level_ever    smallint NOT NULL,
    markings_ever uuid[],
    tenant   text NOT NULL,
    type     text NOT NULL,
    -- The newest of any version, in a form that sorts as the instant, and whether the current one has none.
    modified text NOT NULL,
    undated  boolean NOT NULL,
    -- Its own origin: empty if it claims none, NULL if the claim is unknown, which bars automatic links.
    origin   text,
    -- As in stix.Standing.
    revoked  boolean NOT NULL,
    derived  boolean NOT NULL,
    -- A user wrote it by hand, whoever has sent it since.
    typed    boolean NOT NULL,

    -- Some of its arrivals are retracted; all of them are. A retracted object is as they left it, but has no carriers.
    doubted   boolean NOT NULL,
    retracted boolean NOT NULL,
    -- It came outside any list, and from no source.
    held      boolean NOT NULL,
    -- Its other carriers, in three arrays of one length: the list, or the nil UUID where a source holds it outside any;
    -- the source, or the nil UUID for a sender's list; and, for a source, when it last arrived that way.
    lists     uuid[],
    sources   uuid[],
    seen      timestamptz[],
    -- Nothing carries it any more. The arrays keep the list that it left last.
    withdrawn boolean NOT NULL
) WITH (fillfactor = 50);
CREATE INDEX read_objects ON object (tenant, first);
CREATE INDEX read_objects_of_type ON object (tenant, type, first);

-- Of the objects that are not retracted.
CREATE TABLE object_count (
    tenant text,
    type   text,
    n      bigint NOT NULL,
    PRIMARY KEY (tenant, type)
);

-- A version's references, and its values and names. They count while object.version is that version.
CREATE TABLE reference (
    target   uuid   NOT NULL,
    source   uuid   NOT NULL,
    version  bigint NOT NULL,
    property text   NOT NULL
);
COMMENT ON TABLE reference IS 'added at version';
CREATE INDEX read_references ON reference (target);

CREATE TABLE observable (
    version     bigint NOT NULL,
    valid_from  timestamptz,
    valid_until timestamptz,
    key         uuid   NOT NULL,
    -- The rest of value.Indicated, on a value that is actionable. Unproven holds while the object is derived.
    actionable  boolean NOT NULL,
    benign      boolean NOT NULL,
    reserved    boolean NOT NULL,
    unproven    boolean NOT NULL,
    -- The key that intel/value gives it, or storage/rowkey of an object's name, which has no kind and no text.
    value       bytea NOT NULL,
    kind        text,
    text        text,
    -- Set where the value is an address range.
    network     cidr,
    -- It arrived before its valid_from, so no event says when it becomes live.
    early       boolean NOT NULL
);
COMMENT ON TABLE observable IS 'added at version';
CREATE INDEX read_values ON observable (value);
CREATE INDEX read_new_values ON observable (version) WHERE actionable;
CREATE INDEX read_early_values ON observable (valid_from) WHERE early;
CREATE INDEX read_ranges ON observable USING gist (network inet_ops) WHERE network IS NOT NULL;

-- The highest level that any version of a marking definition names; 0 for a statement.
CREATE TABLE marking (
    key     uuid PRIMARY KEY,
    level   smallint NOT NULL,
    -- The sequence of its first arrival.
    arrived bigint NOT NULL
);

-- An object's TLP as it stands now: stix.Restriction.Resolve, for use inside a query.
CREATE FUNCTION tlp_of(own smallint, markings uuid[]) RETURNS smallint LANGUAGE sql STABLE AS $$
    SELECT greatest(own, max(coalesce(m.level, 5)))::smallint
    FROM unnest(markings) AS named (key) LEFT JOIN marking m USING (key)
$$;
