// Package sample takes in suspicious files, and decides what happens to their analyses.
//
// An upload is acknowledged only once its bytes are in the blob store and its analysis is
// in the log. The server itself only hashes a sample: all parsing
// happens in other processes, and a sample runs nowhere but in a sandbox that the operator chose.
package sample

import (
	"context"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/storage/blob"
)

// Limits bound a sample and what is unpacked from it.
type Limits struct {
	SampleBytes, ArchiveBytes    input.Size
	ArchiveMembers, ArchiveDepth int
	// Detonation is how long a sample may run.
	Detonation time.Duration
}

// Commands are the verbs of a sample.
type Commands struct {
	// Erasures must be set wherever samples can be erased.
	Erasures Erasures

	store   *commands.Store
	folds   *commands.Folds[Sample]
	blobs   *blob.Store
	engines Engines
	limits  Limits
}

// New returns the commands over a store.
func New(store *commands.Store, blobs *blob.Store, engines Engines, limits Limits) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[Sample](store), blobs: blobs, engines: engines, limits: limits}
}

// Ref names an analysis, and by its hash the stream that it is on.
type Ref struct{ ID, SHA256 string }

// Load returns an analysis as the log has it now.
func (c *Commands) Load(ctx context.Context, tenant string, ref Ref) (Analysis, error) {
	s, err := c.folds.Load(ctx, events.SampleStream(tenant, ref.SHA256))
	if err != nil {
		return Analysis{}, err
	}
	return s.Analysis(ref.ID)
}

// decideOnAnalysis appends a decision on one analysis, and returns it as it is after that.
func (c *Commands) decideOnAnalysis(
	ctx context.Context, by auth.Principal, ref Ref, decide func(Analysis) ([]events.Event, error),
) (Analysis, error) {
	s, err := c.folds.Decide(ctx, by, events.SampleStream(by.Tenant, ref.SHA256), func(s Sample) ([]events.Event, error) {
		a, err := s.Analysis(ref.ID)
		if err != nil {
			return nil, err
		}
		return decide(a)
	})
	if err != nil {
		return Analysis{}, err
	}
	return s.Analysis(ref.ID)
}
