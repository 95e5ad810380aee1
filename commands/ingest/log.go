package ingest

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"strconv"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/platform/logging"
)

// Report writes a log entry for each context rule that a recorded decision applied.
// The log is the operator's, so unlike the receipt it may name both tenants.
func (r Rules) Report(ctx context.Context, logger *slog.Logger, d events.IngestDecided) {
	for _, warning := range d.Warnings {
		claimed := *cmp.Or(d.Claimed, &events.Claims{})
		level, attrs := slog.LevelWarn, []any{
			"logger", "ingest.context", "code", warning.Code, "ingest_id", d.IngestID, "object_id", d.ObjectID,
			"investigation_id", cmp.Or(claimed.InvestigationID, r.Request.InvestigationID),
		}
		switch warning.Code {
		case UnknownInvestigation:
			if d.OtherTenant != "" {
				attrs = append(attrs, "source_tenant", r.Tenant, "target_tenant", d.OtherTenant)
			}
		case UnknownOrigin:
			attrs = append(attrs, "origin", claimed.Origin)
		case ConfidenceClamped:
			level = logging.LevelNotice
			fallthrough
		case ConfidenceStripped, InvalidConfidence:
			attrs = append(attrs, "origin", claimed.Origin, "claimed_confidence", asClaimed(claimed.Confidence))
		case InvalidInvestigationID, InvalidLinkType:
		default:
			continue
		}
		logger.Log(ctx, level, warning.Message, attrs...)
	}
}

// asClaimed logs a number as a number.
func asClaimed(claim string) any {
	if n, err := strconv.ParseFloat(claim, 64); err == nil && !math.IsInf(n, 0) && !math.IsNaN(n) {
		return n
	}
	return claim
}
