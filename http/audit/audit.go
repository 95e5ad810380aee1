// Package audit is the auditors' API under /api/audit, with the list at /api/admin/audit.
//
// In tenant default it covers the installation; elsewhere, that tenant's events only.
package audit

import (
	"context"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

// Audit holds what the routes call.
type Audit struct {
	Queries *queries.Queries
	// Checkpoint returns a signed note that covers all that has been acknowledged.
	Checkpoint func(context.Context) ([]byte, error)
	// KeepingBlobs, if set, runs write while no erasure can delete a blob.
	KeepingBlobs func(ctx context.Context, write func() error) error
}

// Mount adds the routes to the API under /api.
func (au *Audit) Mount(a *api.API) {
	au.mountHistory(a)
	au.mountActivity(a)
	au.mountLedger(a)
}
