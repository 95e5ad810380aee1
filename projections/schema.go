package projections

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
)

// Schema holds the read models. It can be dropped at any time and built again from the log.
const Schema = "custody_read"

// logic counts the changes to what Go code projects. A change to a .sql file is noticed by itself.
// TestTablesChangeOnlyWithTheirVersion fails until it has been raised.
const logic = 1

//go:embed *.sql
var definitions embed.FS

// SessionSettings are what a pool needs to project, or to query, the read models.
func SessionSettings() map[string]string {
	return map[string]string{
		"search_path": Schema,
		// Tables go from empty to millions of rows in seconds, and a plan made for the one is ruinous for the other.
		"plan_cache_mode": "force_custom_plan",
		"jit":             "off",
		// Frees the checkpoint's lock from a process that has frozen.
		"idle_in_transaction_session_timeout": "30s",
	}
}

// definition returns the SQL that creates every table, and the version that it amounts to.
// The files do not depend on each other's order.
var definition = sync.OnceValues(func() (sql, version string) {
	var all strings.Builder
	names, _ := fs.Glob(definitions, "*.sql") // the pattern is constant, and embedded files cannot fail to open
	for _, name := range names {
		text, _ := definitions.ReadFile(name)
		all.Write(text)
	}
	return all.String(), versionOf(logic, all.String())
})

// sqlToken matches a string literal, a comment, or any other run of characters up to a space, a quote or a dash.
var sqlToken = regexp.MustCompile(`'[^']*'|--.*|[^\s'-]+|-`)

// versionOf leaves out the SQL's comments and layout, which change no table.
func versionOf(logic int, sql string) string {
	tokens := slices.DeleteFunc(sqlToken.FindAllString(sql, -1), func(token string) bool { return strings.HasPrefix(token, "--") })
	sum := sha256.Sum256([]byte(strings.Join(tokens, " ")))
	return fmt.Sprintf("%d-%x", logic, sum[:8])
}

// createSchema makes empty read models under a name, and points the connection at them.
func createSchema(ctx context.Context, conn *pgx.Conn, name string) error {
	sql, version := definition()
	_, err := conn.Exec(ctx, dropSchema(name)+fmt.Sprintf(`
		CREATE SCHEMA %[1]s;
		SET search_path = %[1]s;
		%[2]s
		INSERT INTO checkpoint (version) VALUES ('%[3]s');`, pgx.Identifier{name}.Sanitize(), sql, version))
	return err
}

// dropSchema returns the SQL that drops read models, if they exist. Every query and batch
// reads the checkpoint first, so its lock waits for all of them and cannot deadlock.
func dropSchema(name string) string {
	return fmt.Sprintf(`
		DO $$ BEGIN
			IF to_regclass('%[1]s.checkpoint') IS NOT NULL THEN LOCK TABLE %[1]s.checkpoint; END IF;
		END $$;
		DROP SCHEMA IF EXISTS %[1]s CASCADE;`, name)
}
