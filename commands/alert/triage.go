package alert

import (
	"context"

	"github.com/custody/custody/commands/allowlist"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/internal/detection/queue"
)

// Workspace answers what triage needs to know beside the queue. Its races are harmless: users and matches are only ever added.
type Workspace interface {
	TenantUsers(ctx context.Context, tenant string, ids []string) ([]string, error)
	AlertEvidence(ctx context.Context, tenant, id string) (queue.Evidence, error)
}

// Triage is what analysts do to alerts.
type Triage struct {
	Alerts         *Commands
	Workspace      Workspace
	Allowlist      *allowlist.Commands
	Investigations *investigation.Commands
	Ingests        *ingest.Commands
	Samples        *sample.Commands
}
