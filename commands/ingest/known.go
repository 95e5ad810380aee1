package ingest

import (
	"context"
	"time"

	"github.com/custody/custody/internal/intel/edition"
)

// Known says what has arrived before.
type Known interface {
	// KnownVersions returns the sequence of each version of the objects, by id and digest. It may lack the newest.
	KnownVersions(ctx context.Context, tenant string, ids []string) (map[string]map[[16]byte]int64, error)
	// Displaced reports whether an ingest is retracted, or coming again would bring back one of its objects or versions.
	Displaced(ctx context.Context, tenant, ingestID string) (bool, error)

	// AwaitCompared returns once the bodies of a carrier that have been compared so far are decided.
	AwaitCompared(ctx context.Context, tenant, carrier string) error
	Listed(ctx context.Context, scope edition.Scope, each func(edition.Listed)) error
	PartDates(ctx context.Context, scope edition.Scope, each func(part string, modified time.Time)) error
	Contents(ctx context.Context, tenant string, versions []int64, each func(at int, body []byte) error) error
}

// Knowing returns the commands with a view of the workspace. Without one they compare no body,
// and keep a copy of every object.
func (c *Commands) Knowing(known Known) *Commands {
	knowing := *c
	knowing.known = known
	return &knowing
}
