package projections

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events/eventlog"
)

type checkpoint struct {
	version  string
	position eventlog.Position
	sequence int64
	eventID  uuid.UUID
	eventAt  eventlog.Position
	ledger
}

const (
	checkpointColumns = `
		SELECT version, commit_position, prepare_position, sequence, event_id, event_commit, event_prepare, frontier, verifier_key, sealed, written FROM `
	selectCheckpoint = checkpointColumns + `checkpoint`
)

func scanCheckpoint(row pgx.Row) (c checkpoint, err error) {
	err = row.Scan(&c.version, &c.position.Commit, &c.position.Prepare, &c.sequence, &c.eventID, &c.eventAt.Commit, &c.eventAt.Prepare,
		&c.frontier.Hashes, &c.key, &c.sealed, &c.written)
	c.frontier.Size = c.sequence
	return c, err
}

// advance moves the checkpoint over one event.
func (c *checkpoint) advance(record eventlog.Record) {
	c.position = record.Position
	if record.Ours() {
		c.sequence++
		c.eventID, c.eventAt = record.ID, record.Position
	}
}

func (c *checkpoint) save(b *batch) {
	b.exec(`UPDATE checkpoint SET commit_position = $1, prepare_position = $2, sequence = $3, event_id = $4, event_commit = $5, event_prepare = $6,
		frontier = $7, verifier_key = $8, sealed = $9, written = $10`,
		c.position.Commit, c.position.Prepare, c.sequence, c.eventID, c.eventAt.Commit, c.eventAt.Prepare,
		c.frontier.Hashes, c.key, c.sealed, c.written)
}

// belongsTo reports whether the read models were made from this log.
func (c *checkpoint) belongsTo(ctx context.Context, log *eventlog.Reader) (bool, error) {
	if c.sequence == 0 {
		return true, nil
	}
	record, found, err := log.At(ctx, c.eventAt)
	return found && record.ID == c.eventID, err
}

var errOtherVersion = errors.New("another release of Custody has rebuilt the read models; run one release on one database")

func (c *checkpoint) checkVersion() error {
	if c.version != releaseVersion() {
		return errOtherVersion
	}
	return nil
}
