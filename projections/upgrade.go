package projections

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Prepare is [Projector.Upgrade] without a report of its progress.
func (p *Projector) Prepare(ctx context.Context) error { return p.Upgrade(ctx, func(int64) {}) }

// Upgrade makes sure that there are read models of this release, made from this log. It rebuilds
// the parts that are missing or older and keeps the rest, so an upgrade needs no migration.
func (p *Projector) Upgrade(ctx context.Context, progress func(sequence int64)) error {
	return p.withAdvisoryLock(ctx, rebuildLock, func(conn *pgx.Conn) error {
		stored, err := readStored(ctx, conn)
		if err != nil {
			return err
		}
		if same, err := stored.belongsTo(ctx, p.log); err != nil {
			return err
		} else if !same {
			return errors.New("the read models were made from another event log: check --eventstore-url, or run `custody rebuild` to use this log")
		}
		if stored.checkVersion() == nil {
			return nil
		}
		if plan := stored.plan(); len(plan.kept) > 0 {
			p.logger.Info("rebuilding some read models for this release", "parts", plan.names(), "events", stored.sequence)
			if _, err := p.rebuild(ctx, conn, plan, progress); !errors.Is(err, errCannotKeep) {
				return err
			}
		}
		if stored.version != "" {
			p.logger.Info("rebuilding the read models for this release", "events", stored.sequence)
		}
		_, err = p.rebuild(ctx, conn, rebuildPlan{built: parts, force: true}, progress)
		return err
	})
}

// storedModels is what an earlier start has left, which may be nothing.
type storedModels struct {
	checkpoint
	// versions are those of the parts that could be kept, by name.
	versions map[string]string
}

func readStored(ctx context.Context, conn *pgx.Conn) (stored storedModels, err error) {
	var exists, hasParts bool
	err = conn.QueryRow(ctx, `SELECT to_regclass('checkpoint') IS NOT NULL, to_regclass('part') IS NOT NULL`).Scan(&exists, &hasParts)
	if err != nil || !exists {
		return stored, err
	}
	if stored.checkpoint, err = scanCheckpoint(conn.QueryRow(ctx, selectCheckpoint)); err != nil || !hasParts {
		return stored, err
	}
	// A parked event is missing from every part, and this release may be able to apply it.
	err = conn.QueryRow(ctx, `SELECT json_object_agg(name, version) FROM part WHERE NOT EXISTS (SELECT FROM parked)`).Scan(&stored.versions)
	return stored, err
}

func (s storedModels) plan() rebuildPlan {
	plan := rebuildPlan{built: slices.Clone(parts[:1]), keptAt: s.checkpoint, force: true}
	for _, p := range parts[1:] {
		if s.versions[p.name] == p.version() {
			plan.kept = append(plan.kept, p)
		} else {
			plan.built = append(plan.built, p)
		}
	}
	return plan
}
