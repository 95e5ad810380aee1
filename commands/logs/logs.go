// Package logs takes in batches of log records, and matches them against the live values and the Sigma rules.
//
// A batch is acknowledged only once its segments are in the blob store and its request is in the log. From there a job
// finishes it whatever happens to the client or the server. A record is never an event: a segment makes one, and its alerts.
package logs

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/storage/blob"
)

// Settings are the operator's.
type Settings struct {
	// BodyBytes limits a body once it is unpacked.
	BodyBytes input.Size
	// Keep says that batches are searched again after they have been matched.
	Keep bool
}

// Commands takes in batches.
type Commands struct {
	store    *commands.Store
	folds    *commands.Folds[batch]
	blobs    *blob.Store
	settings Settings
}

// New returns the commands over the stores.
func New(store *commands.Store, blobs *blob.Store, settings Settings) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[batch](store), blobs: blobs, settings: settings}
}

// batch is one body that a tenant has sent.
type batch struct {
	// request is the newest. It is zero until the body has come once.
	request events.LogBatchReceived
}

// Evolve implements [commands.State].
func (b batch) Evolve(e events.Recorded) batch {
	if request, ok := e.Event.(events.LogBatchReceived); ok {
		b.request = request
	}
	return b
}

// streamName is the same for the same records from the same logsource, whoever sends them and however they are packed.
func streamName(tenant string, r events.LogBatchReceived) string {
	fields := []string{tenant, r.Format, r.Product, r.Service, r.Category}
	for _, segment := range r.Segments {
		fields = append(fields, segment.Blob)
	}
	key := sha256.Sum256([]byte(strings.Join(fields, "\n")))
	return events.LogBatchStream(hex.EncodeToString(key[:]))
}
