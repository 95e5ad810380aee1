package ingest

import (
	"cmp"
	"context"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/platform/fault"
)

// Terms say how a body is to be taken. The zero value is a plain ingest of STIX.
type Terms struct {
	// Options say how it is read. Their Sender is set here: to the source, or else to whoever sends it.
	feed.Options
	// InvestigationID receives the objects that name no investigation themselves.
	InvestigationID string

	// SourceID is taken on trust, as is Expires, which says that what the source does not bring again expires.
	SourceID string
	Expires  bool
	// Edition says that the body is all that the source lists.
	Edition bool
	// Force takes an edition however much it lacks, and a part although a newer version of it has come.
	Force bool

	// polled says that the body was fetched, and typed that it is one object that a user wrote by hand.
	polled, typed bool
}

// check returns the terms in their usual spelling, if the sender may ask for them.
func (c *Commands) check(ctx context.Context, by auth.Principal, t Terms) (_ Terms, err error) {
	if t.Options, err = t.Check(); err != nil {
		return t, err
	}
	if t.Edition && t.SourceID == "" && !t.polled {
		return t, fault.Invalid("edition=true says that the body is all that a source lists, so it needs source_id")
	}
	t.Sender = cmp.Or(t.SourceID, by.ID)
	if t.InvestigationID == "" {
		return t, nil
	}
	into, err := c.investigations.Load(ctx, t.InvestigationID)
	if err != nil {
		return t, err
	}
	return t, into.MayUpdate(by)
}

// passesOver reports whether an entry that changes nothing needs no decision. It does if it is to be filed,
// or if only coming again keeps it from expiring, which is so outside a list.
func (t Terms) passesOver(inParts bool) bool {
	return t.InvestigationID == "" && (t.Edition || (t.polled && (inParts || !t.Expires)))
}
