package report

import (
	"cmp"
	"context"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/intel/stix"
)

// Order says which report is wanted. Left empty, it is a tactical one at amber.
type Order struct{ Type, TLP string }

// Request queues the drafting of a new report, and returns the job's id.
func (c *Commands) Request(ctx context.Context, by auth.Principal, investigationID string, order Order) (string, error) {
	i, err := c.investigations.Load(ctx, investigationID)
	if err != nil {
		return "", err
	}
	requested, err := request(by, i, commands.NewID(ctx), order)
	if err != nil {
		return "", err
	}
	_, err = c.store.Append(ctx, by, events.JobStream(requested.JobID), eventlog.NoStream, requested)
	return requested.JobID, err
}

func request(by auth.Principal, i investigation.Investigation, id string, order Order) (events.ReportRequested, error) {
	kind, badType := report.ParseType("report_type", order.Type)
	level, badLevel := stix.ParseTLP("tlp", cmp.Or(strings.TrimSpace(order.TLP), stix.Amber.String()))
	if err := cmp.Or(by.Need(auth.ReportCreate), i.MayUpdate(by), badType, badLevel); err != nil {
		return events.ReportRequested{}, err
	}
	return events.ReportRequested{
		ReportID: id, InvestigationID: i.ID, JobID: jobOf(id), ReportType: string(kind), TLP: level.String(),
	}, nil
}
