// Package ingest takes in bodies in the formats of package feed, and decides each of their STIX objects.
//
// A body is acknowledged only once it is in the blob store and its request is in the log.
// From there a job finishes it whatever happens to the client or the server.
package ingest

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/blob"
)

// Commands takes in bodies.
type Commands struct {
	store          *commands.Store
	folds          *commands.Folds[Ingest]
	blobs          *blob.Store
	investigations *investigation.Commands
	limits         stix.Limits
	known          Known
}

// New returns the commands, which hold each body to the limits.
func New(store *commands.Store, blobs *blob.Store, investigations *investigation.Commands, limits stix.Limits) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[Ingest](store), blobs: blobs, investigations: investigations, limits: limits}
}

// Ingest is one body from one sender for one target.
type Ingest struct {
	// Request is the newest. It is zero until the body has come once.
	Request events.IngestRequested
}

// Evolve implements [commands.State].
func (i Ingest) Evolve(e events.Recorded) Ingest {
	if request, ok := e.Event.(events.IngestRequested); ok {
		i.Request = request
	}
	return i
}

// streamName is the same for the same bytes, if they are sent and read in the same way.
func streamName(by auth.Principal, format string, r events.IngestRequested) string {
	fields := []string{by.Tenant, by.Kind, by.ID, r.InvestigationID, r.Body}
	if format == feed.STIX {
		format = ""
	}
	if format != "" || r.SourceID != "" || r.TLP != "" {
		fields = append(fields, format, r.SourceID, r.TLP, strconv.FormatBool(r.Indicators), r.Column)
	}
	key := sha256.Sum256([]byte(strings.Join(fields, "\n")))
	return events.IngestStream(hex.EncodeToString(key[:]))
}
