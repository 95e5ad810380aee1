package embedded

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// maxNameBytes keeps a stream's name well within what an index entry can hold.
const maxNameBytes = 1024

// service translates between the Streams protocol and the table.
type service struct {
	streams.UnimplementedStreamsServer
	pool   *pgxpool.Pool
	hub    *hub
	writer *writer
}

// postgresFailed answers for any failure of Postgres. A full disk has a code of its own, since someone must act on it.
// Clients take Aborted, like Unavailable, for a passing fault with an unknown outcome.
// But on Unavailable the Go client also dials again, and leaks the connection that it had.
func postgresFailed(err error) error {
	const diskFull = "53100"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == diskFull {
		return status.Errorf(codes.ResourceExhausted, "postgres: %v", err)
	}
	return status.Errorf(codes.Aborted, "postgres: %v", err)
}

func unimplemented(what string) error {
	return status.Errorf(codes.Unimplemented, "the embedded event store does not support %s", what)
}

func streamName(identifier *shared.StreamIdentifier) (string, error) {
	name := string(identifier.GetStreamName())
	if !storable(name) {
		return "", status.Errorf(codes.InvalidArgument, "invalid stream name %.80q", name)
	}
	return name, nil
}

// storable reports whether Postgres takes the name. One row that it refused would fail a whole group.
func storable(name string) bool {
	return name != "" && len(name) <= maxNameBytes && utf8.ValidString(name) && !strings.ContainsRune(name, 0)
}
