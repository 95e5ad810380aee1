// Package eventlog is the application's only door to the event store, which it
// reaches through the official EventStoreDB client.
//
// It guarantees that:
//
//   - an append is atomic, and one at an explicit revision lands at most once,
//     however often its reply is lost;
//   - whatever it lets into the log can be concatenated into one line of JSON;
//   - reads are answered by the leader, so they see every acknowledged append;
//   - a subscription yields each event once and in order, across any outage;
//   - every call returns when its context ends, and works again when the store does.
//
// It does not interpret events, and it never deletes one.
package eventlog

import (
	"errors"
	"log/slog"
)

// The ways in which a call fails. Test for them with [errors.Is].
var (
	// ErrConflict means that the stream was not at the expected revision. Nothing was appended.
	ErrConflict = errors.New("the stream is not at the expected revision")
	// ErrTooLarge means that the batch exceeds [MaxAppendBytes]. Nothing was appended.
	ErrTooLarge = errors.New("the append is too large")
	// ErrMalformed means that the log does not admit a name or a payload. Nothing was appended.
	ErrMalformed = errors.New("the append is malformed")
	// ErrUnavailable means that the store gave no usable answer. An append may or may
	// not have landed. If the caller's context ended, the error wraps that cause too.
	ErrUnavailable = errors.New("the event store is unavailable")
	// ErrFull comes with [ErrUnavailable] when the store says that it has no room.
	ErrFull = errors.New("it has no room")
)

// Log appends to the event store. It is safe for concurrent use.
type Log struct {
	conn *connection
}

// Open prepares a connection to an esdb://, esdb+discover:// or unix:// URL.
// It does not wait for the store: the first call does. No error shows the URL's password.
func Open(url string, logger *slog.Logger) (*Log, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	conn, err := connect(config, logger)
	if err != nil {
		return nil, err
	}
	return &Log{conn: conn}, nil
}

// Reader returns a view of the log that cannot append.
func (l *Log) Reader() *Reader {
	return &Reader{conn: l.conn}
}

// Close ends every call and subscription. Later calls fail with [ErrUnavailable].
func (l *Log) Close() error {
	l.conn.close()
	return nil
}
