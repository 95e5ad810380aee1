package queries

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/samples/similarity"
)

// Similar returns the tenant's analyses that score at least the threshold against one of them, each
// with its best flavour: best first, then in the order in which they were sketched.
func (q *Queries) Similar(ctx context.Context, tenant, analysisID string, threshold float64, flavour string, limit int) ([]similarity.Neighbour, error) {
	id, err := uuid.Parse(analysisID)
	if err != nil {
		return nil, fault.NotFound("no such analysis")
	}
	return read(ctx, q, tenant, func(v view) ([]similarity.Neighbour, error) {
		base, err := one[similarBase](ctx, v, "analysis", `
			SELECT a.sequence, coalesce(s.sequence, 0), a.erasure IS NOT NULL, s.byte, s.opcode
			FROM analysis a LEFT JOIN similarity_sketch s ON s.analysis = a.id WHERE a.id = $1 AND a.tenant = $2`, id, tenant)
		if err != nil {
			return nil, err
		}
		if base.Erased {
			return nil, analysis.ErrErased
		}
		both := base.Sketches
		base.Sketches = base.Only(flavour)
		if len(base.Byte)+len(base.Opcode) == 0 {
			return []similarity.Neighbour{}, nil
		}
		best, err := base.best(base.candidates(ctx, v, tenant, threshold, limit), threshold, limit)
		if err != nil {
			return nil, err
		}
		return base.neighbours(ctx, v, best, both)
	})
}

// similarBase is the analysis whose neighbours are sought, with the sequences of its submission and its sketches.
type similarBase struct {
	Submitted, Sketched int64
	Erased              bool
	similarity.Sketches
}

type scoredSketch struct {
	sequence int64
	flavour  string
	score    float64
}

// candidates returns the sketches that are worth scoring. The rows carry any error.
func (b similarBase) candidates(ctx context.Context, v view, tenant string, threshold float64, limit int) pgx.Rows {
	const columns = `SELECT sequence, byte, opcode FROM `
	const notErased = ` AND NOT EXISTS (SELECT FROM analysis WHERE id = candidate.analysis AND erasure IS NOT NULL OFFSET 0)`
	reach, indexed := similarity.Reach(threshold, limit)
	if !indexed {
		rows, _ := v.Query(ctx, columns+`similarity_sketch candidate WHERE tenant = $1 AND sequence <> $2`+notErased, tenant, b.Sketched)
		return rows
	}
	// OFFSET keeps the test of the tenant out of the look-up, where stale statistics would have it read all the tenant's rows.
	trees, paths := b.Leaves(tenant)
	rows, _ := v.Query(ctx, columns+`(
		SELECT * FROM similarity_sketch WHERE sequence = ANY (ARRAY(
			SELECT near.sketch FROM unnest($3::bigint[], $4::bigint[]) own (tree, path), LATERAL (
				(SELECT sketch FROM similarity_leaf WHERE tree = own.tree AND (path, sketch) < (own.path, $2)
				 ORDER BY path DESC, sketch DESC LIMIT $5)
				UNION ALL
				(SELECT sketch FROM similarity_leaf WHERE tree = own.tree AND (path, sketch) > (own.path, $2)
				 ORDER BY path, sketch LIMIT $5)) near))
		OFFSET 0) candidate WHERE tenant = $1`+notErased, tenant, b.Sketched, trees, paths, reach)
	return rows
}

// best scores the candidates as they arrive, and never holds many more than it returns.
func (b similarBase) best(candidates pgx.Rows, threshold float64, limit int) (best []scoredSketch, err error) {
	trim := func() {
		slices.SortFunc(best, func(x, y scoredSketch) int {
			return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.sequence, y.sequence))
		})
		best = best[:min(len(best), limit)]
	}
	var (
		sequence       int64
		bytes, opcodes pgtype.DriverBytes
	)
	_, err = pgx.ForEachRow(candidates, []any{&sequence, &bytes, &opcodes}, func() error {
		flavour, score := b.Best(similarity.Sketches{Byte: similarity.Sketch(bytes), Opcode: similarity.Sketch(opcodes)})
		if flavour != "" && score >= threshold {
			if best = append(best, scoredSketch{sequence, flavour, score}); len(best) > 2*limit {
				trim()
			}
		}
		return nil
	})
	trim()
	return best, err
}

// neighbours names the best, and scores them against both of the base's sketches, whichever the search used.
func (b similarBase) neighbours(
	ctx context.Context, v view, best []scoredSketch, both similarity.Sketches,
) ([]similarity.Neighbour, error) {
	sequences, flavours, scores := make([]int64, len(best)), make([]string, len(best)), make([]float64, len(best))
	for i, s := range best {
		sequences[i], flavours[i], scores[i] = s.sequence, s.flavour, s.score
	}
	rows, _ := v.Query(ctx, `
		SELECT a.id, a.sha256, best.flavour, best.score, a.sequence < $4, s.byte, s.opcode
		FROM unnest($1::bigint[], $2::text[], $3::float8[]) WITH ORDINALITY best (sequence, flavour, score, rank)
		JOIN similarity_sketch s USING (sequence) JOIN analysis a ON a.id = s.analysis
		ORDER BY best.rank`, sequences, flavours, scores, b.Submitted)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (n similarity.Neighbour, err error) {
		var theirs similarity.Sketches
		err = row.Scan(&n.AnalysisID, &n.SHA256, &n.Flavour, &n.Score, &n.Earlier, &theirs.Byte, &theirs.Opcode)
		n.Scores = both.Scores(theirs)
		return n, err
	})
}
