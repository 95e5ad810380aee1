package sample

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

// maxPassword is as much as a field of the form holds.
const maxPassword = 16 << 10

// Reanalyse starts a new analysis of an earlier one's bytes, with its name, priority and tags, and with its password
// unless another is given. Even that of a child is an upload of its own, so the earlier tree stays as it was.
// Marked is the TLP of the earlier results, which a child has from its tree.
func (c *Commands) Reanalyse(ctx context.Context, by auth.Principal, ref Ref, password string, marked stix.TLP) (Outcome, error) {
	earlier, err := c.Load(ctx, by.Tenant, ref)
	switch {
	case err != nil:
		return Outcome{}, err
	case earlier.Held:
		return Outcome{}, fault.Conflict("the analysis is quarantined")
	case len(password) > maxPassword:
		return Outcome{}, fault.Invalid("password must be at most %d bytes long", maxPassword)
	}
	s := submission{SampleAccepted: earlier.SampleAccepted, tags: earlier.Tags, force: true}
	s.AnalysisID, s.ParentID, s.UploadID, s.Notes = commands.NewID(ctx), "", "", ""
	s.TLP = marked.String()
	if s.password = password; password != "" {
		if s.Password, err = c.blobs.PutSecret(ctx, []byte(password)); err != nil {
			return Outcome{}, err
		}
	}
	return c.screenAndAccept(ctx, by, s)
}
