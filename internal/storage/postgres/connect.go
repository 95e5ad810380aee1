package postgres

import (
	"context"
	jsonv1 "encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const defaultConnectTimeout = 10 * time.Second

// errBadURL quotes nothing, since a password cannot be told from the rest of a malformed URL.
var errBadURL = errors.New("the Postgres URL is not valid: write it as postgres://user:password@host:5432/database, " +
	"percent-encode @ / ? # and % in the password, and check its options and the files that they name")

// Connect opens a pool and proves that the server answers. Each connection
// gets the runtime parameters in params, such as search_path. A maxConns of
// zero leaves the pool's size to the URL. No error shows the password.
func Connect(ctx context.Context, url string, params map[string]string, maxConns int32) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || passwordMayLeak(url) {
		return nil, errBadURL
	}
	if maxConns > 0 {
		config.MaxConns = maxConns
	}
	// Each connection is a process of Postgres, with memory of its own.
	config.MaxConnIdleTime, config.HealthCheckPeriod = 30*time.Second, 10*time.Second
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = defaultConnectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "custody"
	}
	maps.Copy(conn.RuntimeParams, params)
	// Otherwise times would be read in the process's own zone, and two servers would give different answers.
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "json", OID: pgtype.JSONOID, Codec: &pgtype.JSONCodec{Marshal: jsonv1.Marshal, Unmarshal: decodeJSON},
		})
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "jsonb", OID: pgtype.JSONBOID, Codec: &pgtype.JSONBCodec{Marshal: jsonv1.Marshal, Unmarshal: decodeJSON},
		})
		return nil
	}

	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	return pool, nil
}

// decodeJSON matches names as the standard library does, in less time.
func decodeJSON(text []byte, into any) error {
	return json.Unmarshal(text, into, json.MatchCaseInsensitiveNames(true))
}

// passwordMayLeak reports whether an unescaped delimiter may have pushed part of
// the password into the host or the database, which connection errors do name.
func passwordMayLeak(url string) bool {
	rest, ok := strings.CutPrefix(url, "postgres://")
	if !ok {
		rest, ok = strings.CutPrefix(url, "postgresql://")
	}
	if !ok {
		return false
	}
	if base, query, _ := strings.Cut(rest, "?"); strings.Contains(query, "=") {
		rest = base
	}
	at := strings.LastIndex(rest, "@")
	return at >= 0 && strings.ContainsAny(rest[:at], "@/?#")
}
