package projections

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Schema holds the read models. It can be dropped at any time and built again from the log.
const Schema = "custody_read"

const (
	// pastSchema holds the views of past.sql, which queries know by this name.
	pastSchema = "custody_past"
	// nextSchema holds new read models until they are swapped in.
	nextSchema = Schema + "_next"
)

// SessionSettings are what a pool needs to project, or to query, the read models.
func SessionSettings() map[string]string {
	return map[string]string{
		"search_path": Schema,
		// Tables go from empty to millions of rows in seconds, and a plan made for the one is ruinous for the other.
		"plan_cache_mode": "force_custom_plan",
		"jit":             "off",
		// Frees the locks of a frozen process that no other waits for inside Postgres, such as those on blobs.
		"idle_in_transaction_session_timeout": "30s",
	}
}

// createSchema makes the empty tables of some parts under a name, and points the connection at them.
// It records the version of every part, since the others join them before they are read.
func createSchema(ctx context.Context, conn *pgx.Conn, name string, built []part) error {
	var sql strings.Builder
	fmt.Fprintf(&sql, `%s CREATE SCHEMA %[2]s; SET search_path = %[2]s; %s`, dropSchema(name), name, readSQL("past"))
	for _, p := range built {
		sql.WriteString(readSQL(p.files...))
	}
	for _, p := range parts {
		fmt.Fprintf(&sql, `INSERT INTO part (name, version) VALUES ('%s', '%s');`, p.name, p.version())
	}
	fmt.Fprintf(&sql, `
		INSERT INTO checkpoint (version) VALUES ('%s');
		DO $$ DECLARE changing regclass; BEGIN
			FOR changing IN SELECT t FROM projected WHERE added_at IS NULL LOOP CALL keep_past_of(changing); END LOOP;
		END $$`, releaseVersion())
	_, err := conn.Exec(ctx, sql.String())
	return err
}

// lockSchema returns the SQL that waits for all who use a schema, if it exists. Every query and batch
// reads the checkpoint first, so its lock waits for all of them and cannot deadlock.
func lockSchema(name string) string {
	return fmt.Sprintf(`
		DO $$ BEGIN
			IF to_regclass('%[1]s.checkpoint') IS NOT NULL THEN LOCK TABLE %[1]s.checkpoint; END IF;
		END $$;`, name)
}

func dropSchema(name string) string {
	return lockSchema(name) + `DROP SCHEMA IF EXISTS ` + name + ` CASCADE;`
}

// moveParts moves the tables of parts that need no rebuild, with their past, from the read models to the next ones.
func moveParts(ctx context.Context, tx pgx.Tx, kept []part) error {
	var names []string
	for _, p := range kept {
		for _, name := range p.objects() {
			names = append(names, name, name+"_old", name+"_gone", name+"_keep")
		}
	}
	return execEach(ctx, tx, `
		SELECT format('ALTER TABLE %s SET SCHEMA `+nextSchema+`', oid::regclass) FROM pg_class
		WHERE relnamespace = to_regnamespace($1) AND relname = ANY ($2)
		UNION ALL
		SELECT format('ALTER FUNCTION %s SET SCHEMA `+nextSchema+`', oid::regprocedure) FROM pg_proc
		WHERE pronamespace = to_regnamespace($1) AND proname = ANY ($2)`, Schema, names)
}

// execEach runs the statements that a query selects.
func execEach(ctx context.Context, tx pgx.Tx, query string, args ...any) error {
	rows, _ := tx.Query(ctx, query, args...) // the rows carry the error
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err == nil {
		_, err = tx.Exec(ctx, strings.Join(statements, ";"))
	}
	return err
}

// dropReadIndexes drops the indexes that only queries use, whose names start with read_, and returns the SQL that makes them again.
// Sorting a table once costs a fraction of what inserting each row into a large index does.
func dropReadIndexes(ctx context.Context, conn *pgx.Conn) (restore string, err error) {
	var drop string
	err = conn.QueryRow(ctx, `SELECT coalesce(string_agg('DROP INDEX ' || indexname || ';', ''), ''), coalesce(string_agg(indexdef || ';', ''), '')
		FROM pg_indexes WHERE schemaname = current_schema() AND indexname ~ '^read_'`).Scan(&drop, &restore)
	if err == nil {
		_, err = conn.Exec(ctx, drop)
	}
	return restore, err
}
