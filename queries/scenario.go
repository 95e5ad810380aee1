package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
)

// Window is a part of a list. A limit of nil means all the rest.
type Window struct {
	Offset int
	Limit  *int
}

// Scenario is a list of techniques that can be run.
type Scenario struct {
	ID, FeedID, Name, Description, Status string
	TechniqueIDs, Unsupported             []string
	CreatedAt                             time.Time
	Revision                              int
}

const scenarioColumns = `id::text, feed::text, name, description, status, technique_ids, unsupported, created_at, revision`

// Scenarios lists scenarios, newest first.
func (q *Queries) Scenarios(ctx context.Context, w Window) ([]Scenario, error) {
	return read(ctx, q, auth.DefaultTenant, func(v view) ([]Scenario, error) {
		return all[Scenario](ctx, v, `SELECT `+scenarioColumns+` FROM scenario ORDER BY sequence DESC LIMIT $1 OFFSET $2`, w.Limit, w.Offset)
	})
}

// Scenario returns one scenario.
func (q *Queries) Scenario(ctx context.Context, id string) (Scenario, error) {
	return read(ctx, q, auth.DefaultTenant, func(v view) (Scenario, error) {
		return one[Scenario](ctx, v, "scenario", `SELECT `+scenarioColumns+` FROM scenario WHERE id = $1`, id)
	})
}

// Feed is the techniques of one source, as they stood.
type Feed struct {
	ID, Name, SourceType, SourceID string
	TechniqueIDs                   []string
	ScenarioID                     *string
	IngestedAt                     time.Time
}

// Feeds lists feeds, newest first.
func (q *Queries) Feeds(ctx context.Context, w Window) ([]Feed, error) {
	return read(ctx, q, auth.DefaultTenant, func(v view) ([]Feed, error) {
		return all[Feed](ctx, v, `SELECT id::text, name, source_type, source_id, technique_ids,
			(SELECT id::text FROM scenario WHERE feed = f.id AND f.source_id <> '' LIMIT 1), ingested_at
			FROM feed f ORDER BY sequence DESC LIMIT $1 OFFSET $2`, w.Limit, w.Offset)
	})
}
