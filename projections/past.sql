-- Every table's past, made from the tables themselves, so that a new one has it without code of its own.
--
-- The setting custody.moment is a sequence. The projector sets it to the first event of the append that it
-- applies. A query sets it to the last event of an append, and finds the tables as they then were in views of the same names.
--
-- A table that is only ever added to says so, with the column that holds the sequence of the event that added the row:
--
--     COMMENT ON TABLE note IS 'added at sequence';
--
-- Any other needs a primary key, and gains two columns and two tables, which a trigger fills:
--
--     _born   since when the row has had its indexed columns    <table>_gone   rows that were deleted, or whose indexed columns changed
--     _since  since when it has had all its columns             <table>_old    rows whose other columns changed
--
-- An update of many rows may set _since itself. The trigger then leaves it to that statement to fill _old.
--
-- A view finds its rows in the table and in _gone, by the same indexes as the present does, and then looks each row that
-- has changed since up in _old. So a read pays for the rows that it returns, however many edits came before or after.

-- The columns of a table, and which of them place a row in an index. A trigger cannot see a generated one change.
CREATE FUNCTION columns_of(t regclass) RETURNS TABLE (name text, indexed boolean, keyed boolean) LANGUAGE sql STABLE AS $$
    SELECT quote_ident(attname),
           attgenerated = '' AND EXISTS (SELECT FROM pg_index WHERE indrelid = t AND attnum = ANY (indkey)),
           EXISTS (SELECT FROM pg_index WHERE indrelid = t AND attnum = ANY (indkey) AND indisprimary)
    FROM pg_attribute WHERE attrelid = t AND attnum > 0 AND attname NOT IN ('_born', '_since') ORDER BY attnum
$$;

-- The tables that events are projected into. The checkpoint is none: it says where they are.
CREATE VIEW projected AS
SELECT oid::regclass AS t, substring(obj_description(oid, 'pg_class') FROM '^added at (\w+)$') AS added_at
FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND relname !~ '^checkpoint$|_(old|gone)$';

CREATE PROCEDURE keep_past_of(t regclass) LANGUAGE plpgsql AS $keep$
DECLARE
    key     text := (SELECT string_agg(name, ', ') FROM columns_of(t) WHERE keyed);
    indexed text := (SELECT string_agg('@.' || name, ', ') FROM columns_of(t) WHERE indexed);
    twin    text;
BEGIN
    IF key IS NULL THEN
        RAISE 'the table % can have no past: give it a primary key, or say in its comment that it is only added to', t;
    END IF;
    EXECUTE format($$
        ALTER TABLE %1$s ADD _born bigint NOT NULL DEFAULT 0, ADD _since bigint NOT NULL DEFAULT 0;
        ALTER TABLE %1$s ALTER _born SET DEFAULT current_setting('custody.moment')::bigint,
                         ALTER _since SET DEFAULT current_setting('custody.moment')::bigint;
        CREATE TABLE %1$s_gone (LIKE %1$s, _until bigint NOT NULL);
        CREATE TABLE %1$s_old (LIKE %1$s_gone);
        CREATE INDEX read_%1$s_old ON %1$s_old (%2$s, _until);

        CREATE FUNCTION %1$s_keep() RETURNS trigger LANGUAGE plpgsql AS $trigger$
        DECLARE
            moment bigint := current_setting('custody.moment');
        BEGIN
            IF OLD._since > moment THEN
                RAISE 'a row of %1$s is changed by event %% after event %%', moment, OLD._since;
            ELSIF TG_OP = 'DELETE' OR (%3$s) IS DISTINCT FROM (%4$s) THEN
                IF OLD._born < moment THEN
                    INSERT INTO %1$s_gone VALUES (OLD.*, moment);
                END IF;
                IF TG_OP = 'DELETE' THEN
                    RETURN OLD;
                END IF;
                NEW._born := moment;
            ELSIF OLD._since < moment THEN
                INSERT INTO %1$s_old VALUES (OLD.*, moment);
            END IF;
            NEW._since := moment;
            RETURN NEW;
        END $trigger$;
        CREATE TRIGGER keep_updated BEFORE UPDATE ON %1$s FOR EACH ROW WHEN (NEW._since = OLD._since) EXECUTE FUNCTION %1$s_keep();
        CREATE TRIGGER keep_deleted BEFORE DELETE ON %1$s FOR EACH ROW EXECUTE FUNCTION %1$s_keep();
    $$, t, key, replace(indexed, '@', 'NEW'), replace(indexed, '@', 'OLD'));

    FOR twin IN SELECT substring(pg_get_indexdef(indexrelid) FROM ' USING .*') FROM pg_index WHERE indrelid = t LOOP
        EXECUTE format('CREATE INDEX ON %s_gone %s', t, twin);
    END LOOP;
END $keep$;

-- The query of a table's view. The conditions stand outside the UNION ALL, where they let Postgres merge its two sides in order.
-- DISTINCT ON tells Postgres that the join adds no row, so a query that reads only indexed columns is spared it.
CREATE FUNCTION past_of(t regclass, added_at text) RETURNS text LANGUAGE sql STABLE AS $past$
    SELECT replace(CASE WHEN added_at IS NOT NULL THEN format('SELECT * FROM %s WHERE %I <= @', t, added_at) ELSE format($$
        SELECT %2$s
        FROM (SELECT *, NULL::bigint AS _until FROM %1$s UNION ALL SELECT * FROM %1$s_gone) t
        LEFT JOIN LATERAL (
            SELECT DISTINCT ON (%3$s) * FROM %1$s_old o WHERE t._since > @ AND %4$s AND o._until > @ ORDER BY %3$s, o._until LIMIT 1
        ) o ON %4$s
        WHERE t._born <= @ AND (t._until IS NULL OR t._until > @) %5$s $$,
        t,
        string_agg(format(CASE WHEN indexed THEN 't.%1$s' ELSE 'CASE WHEN o._until IS NULL THEN t.%1$s ELSE o.%1$s END AS %1$s' END, name), ', '),
        string_agg('o.' || name, ', ') FILTER (WHERE keyed),
        string_agg(format('o.%1$s = t.%1$s', name), ' AND ') FILTER (WHERE keyed),
        -- Lists are ordered by the event that made a row, and this lets them start at the moment.
        string_agg(format('AND t.%s <= @', name), ' ') FILTER (WHERE indexed AND name IN ('sequence', 'first'))
    ) END, '@', $$current_setting('custody.moment')::bigint$$)
    FROM columns_of(t)
$past$;

-- Makes a schema of views over the current one. Queries put it first in their search path, which functions follow too.
CREATE PROCEDURE show_past_in(past text) LANGUAGE plpgsql AS $$
DECLARE
    present text := current_schema();
    views   text := (
        SELECT string_agg(format('CREATE VIEW %I.%I AS %s', past, relname, pg_get_viewdef(oid)), '' ORDER BY oid)
        FROM pg_class WHERE relnamespace = present::regnamespace AND relkind = 'v' AND relname <> 'projected');
BEGIN
    EXECUTE format('CREATE SCHEMA %I', past);
    EXECUTE (SELECT string_agg(format('CREATE VIEW %I.%s AS %s;', past, t, past_of(t, added_at)), '') FROM projected);
    EXECUTE format($view$
        CREATE VIEW %1$I.checkpoint AS
        SELECT commit_position, prepare_position, least(sequence, current_setting('custody.moment')::bigint) AS sequence,
               ARRAY(SELECT tenant FROM %1$I.parked WHERE blocks) AS blocked_tenants
        FROM checkpoint $view$, past);

    -- A view is bound to its tables when it is made, so each is made again over the past ones.
    PERFORM set_config('search_path', format('%I, %I', past, present), false);
    EXECUTE coalesce(views, '');
    PERFORM set_config('search_path', quote_ident(present), false);
END $$;
