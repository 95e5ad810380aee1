package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Transient reports whether err, the error of a database call, lies with the
// server's present state rather than with the statement or its data, so that
// the same call may succeed later. It does not say that the call had no effect.
func Transient(err error) bool {
	if err == nil || errors.Is(err, context.Canceled) {
		return false
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return transientCode(refusal.Code)
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	return unreachable || broken || pgconn.Timeout(err) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, io.ErrUnexpectedEOF)
}

// DiskFull reports whether Postgres refused a call for lack of room on its disk.
func DiskFull(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == "53100"
}

func transientCode(code string) bool {
	switch code {
	case "08P01": // protocol_violation: the same message would be refused again
		return false
	case "25006", // read_only_sql_transaction, as during a failover
		"25P03", // idle_in_transaction_session_timeout
		"25P04", // transaction_timeout
		"40001", // serialization_failure
		"40P01", // deadlock_detected
		"55P03", // lock_not_available
		"58030": // io_error
		return true
	}
	return strings.HasPrefix(code, "08") || // connection exception
		strings.HasPrefix(code, "53") || // out of disk, memory or connections
		strings.HasPrefix(code, "57") // shutdown, start-up, cancellation, idle session
}
