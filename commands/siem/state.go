// Package siem keeps the clusters of OpenSearch and Elasticsearch that a tenant's sweeps ask.
// A SIEM is never edited, so its credential can go to no other server than the one it was given for.
package siem

import (
	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/storage/blob"
)

// Commands are the verbs of a SIEM.
type Commands struct {
	store *commands.Store
	folds *commands.Folds[siem]
	blobs *blob.Store
}

// New returns the commands over a store.
func New(store *commands.Store, blobs *blob.Store) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[siem](store), blobs: blobs}
}

// siem is the fold of one SIEM's stream. It is zero before the first event and after the last.
type siem struct {
	events.SIEMAdded
	tenant string
}

// Evolve implements [commands.State].
func (s siem) Evolve(e events.Recorded) siem {
	switch d := e.Event.(type) {
	case events.SIEMAdded:
		return siem{d, e.Tenant}
	case events.SIEMRemoved:
		return siem{}
	}
	return s
}
