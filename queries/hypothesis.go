package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/storage/rowkey"
)

// Hypothesis is a claim under test, graded on the admiralty scale.
type Hypothesis struct {
	ID, Title, Description, Status, SourceReliability string
	InformationCredibility                            int
	// Supporting and Refuting hold ids of filed objects.
	Tags, Supporting, Refuting []string
	AuthorID                   string
	CreatedAt, UpdatedAt       time.Time
	// Revision is the investigation's when the hypothesis last changed.
	Revision int64
}

// Confidence is the credibility on the STIX scale: 90 for 1, down to 10 for 5. It is nil for 6, which cannot be judged.
func (h Hypothesis) Confidence() *int {
	if h.InformationCredibility > 5 {
		return nil
	}
	return new(110 - 20*h.InformationCredibility)
}

const hypothesisColumns = `id, title, description, status, reliability, credibility,
	tags, supporting, refuting, author, created_at, updated_at, revision`

// hypotheses returns an investigation's, oldest first.
func (v view) hypotheses(ctx context.Context, investigationID string) ([]Hypothesis, error) {
	return all[Hypothesis](ctx, v, `SELECT `+hypothesisColumns+` FROM hypothesis WHERE investigation = $1 ORDER BY sequence`, investigationID)
}

// FiledAmong returns those of the tenant's objects that are among an investigation's evidence.
func (q *Queries) FiledAmong(ctx context.Context, tenant, id string, objectIDs []string) ([]string, error) {
	return read(ctx, q, tenant, func(v view) ([]string, error) {
		return column[string](ctx, v, `SELECT wanted.id FROM unnest($2::uuid[], $3::text[]) AS wanted (key, id)
			WHERE (SELECT true FROM evidence WHERE key = wanted.key AND `+inInvestigation+`)`,
			id, rowkey.All(tenant, objectIDs), objectIDs)
	})
}
