package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/samples/similarity"
	"github.com/custody/custody/internal/samples/similarity/sketchtest"
	"github.com/custody/custody/internal/testkit/harness"
	"github.com/custody/custody/projections"
)

const (
	fewSketches  = 10_000
	manySketches = 100_000
	// Each search has a base of its own, so that none finds its rows cached by the last.
	searches     = 211
	searchWarmUp = 10
	planted      = 4
	plantedScore = 0.6 // 0.1 above the default threshold
)

// benchSimilar times /similar in two installations that take turns. Their sketches are made up
// and copied straight into the read tables: no machine has that many programs to submit.
func benchSimilar(ctx context.Context, binary string) (lines []line, err error) {
	err = withInstallation(ctx, binary, nil, func(small installation) error {
		return withInstallation(ctx, binary, nil, func(large installation) error {
			few, many := newSketchSet(small, fewSketches), newSketchSet(large, manySketches)
			if err := errors.Join(few.load(ctx), many.load(ctx)); err != nil {
				return err
			}
			for base := range searches {
				if err := errors.Join(few.search(ctx, base), many.search(ctx, base)); err != nil {
					return err
				}
			}
			const pairs = searches * planted
			lines = []line{
				timeRatio(fmt.Sprintf("Find similar samples among %d", manySketches), median(many.times[searchWarmUp:]),
					fmt.Sprint("among ", fewSketches), median(few.times[searchWarmUp:]), 2),
				{
					work:     fmt.Sprintf("Neighbours at %g missed among %d", plantedScore, manySketches),
					measured: fmt.Sprint(pairs - many.found),
					baseline: fmt.Sprint("planted: ", pairs), value: 100 * float64(pairs-many.found) / pairs, limit: 5, unit: "%",
				},
			}
			return nil
		})
	})
	return lines, err
}

// sketchSet is an installation's made-up analyses. The first are the bases, and the last their planted neighbours.
type sketchSet struct {
	installation
	intake   harness.Client
	ids      []uuid.UUID
	sketches []similarity.Sketches
	times    []time.Duration
	found    int
}

func newSketchSet(r installation, size int) *sketchSet {
	l, random := &sketchSet{installation: r}, rand.New(rand.NewPCG(1, 1))
	for range size {
		l.ids, l.sketches = append(l.ids, uuid.New()), append(l.sketches, sketchtest.Program(random))
	}
	for n := range searches * planted {
		// A neighbour in one flavour alone is the hardest to find.
		base, neighbour := l.sketches[n/planted], &l.sketches[size-1-n]
		if n%2 == 0 {
			neighbour.Byte = sketchtest.Variant(random, base.Byte, plantedScore)
		} else {
			neighbour.Opcode = sketchtest.Variant(random, base.Opcode, plantedScore)
		}
	}
	return l
}

func (l *sketchSet) load(ctx context.Context) error {
	key, err := l.Secret(harness.IntakeKey)
	if err != nil {
		return err
	}
	l.intake = l.Client().WithKey(key)
	conn, err := pgx.Connect(ctx, l.PostgresURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `SET custody.moment = 0; SET search_path = `+projections.Schema); err != nil {
		return err
	}
	type leaf struct{ path, sketch int64 }
	forest := map[int64][]leaf{}
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"similarity_sketch"}, []string{"sequence", "analysis", "tenant", "byte", "opcode"},
		pgx.CopyFromSlice(len(l.ids), func(i int) ([]any, error) {
			s, sequence := l.sketches[i], int64(i+1)
			trees, paths := s.Leaves(auth.DefaultTenant)
			for n, tree := range trees {
				forest[tree] = append(forest[tree], leaf{paths[n], sequence})
			}
			return []any{sequence, [16]byte(l.ids[i]), auth.DefaultTenant, []byte(s.Byte), []byte(s.Opcode)}, nil
		}))
	if err != nil {
		return err
	}
	// In the index's order they load several times faster.
	for _, tree := range slices.Sorted(maps.Keys(forest)) {
		leaves := forest[tree]
		slices.SortFunc(leaves, func(a, b leaf) int { return cmp.Compare(a.path, b.path) })
		_, err = conn.CopyFrom(ctx, pgx.Identifier{"similarity_leaf"}, []string{"tree", "path", "sketch"},
			pgx.CopyFromSlice(len(leaves), func(i int) ([]any, error) { return []any{tree, leaves[i].path, leaves[i].sketch}, nil }))
		if err != nil {
			return err
		}
	}
	_, err = conn.Exec(ctx, `
		INSERT INTO analysis (_born, _since, id, tenant, sequence, sha256, state, submitted_at, size, priority, timeout,
			sha1, md5, name, lower_name, mime, decision, submitter, stages, verdict, alarming)
		SELECT 0, 0, analysis, tenant, sequence, encode(sha256(byte), 'hex'),
			'completed', now(), 1, 5, 60, '', '', '', '', '', 'accepted', '', '{}', 'unknown', false
		FROM similarity_sketch`)
	if err != nil {
		return err
	}
	// Autovacuum has done this by the time that an installation has grown so far.
	_, err = conn.Exec(ctx, `VACUUM ANALYZE analysis, similarity_sketch, similarity_leaf`)
	return err
}

func (l *sketchSet) search(ctx context.Context, base int) error {
	var answer struct {
		Items []struct {
			ID uuid.UUID `json:"analysis_id"`
		}
	}
	took, err := timed(func() error {
		return l.intake.Call(ctx, http.MethodGet, fmt.Sprintf("/analyses/%s/similar", l.ids[base]), nil, http.StatusOK, &answer)
	})
	l.times = append(l.times, took)
	own := l.ids[len(l.ids)-(base+1)*planted:][:planted]
	for _, item := range answer.Items {
		if slices.Contains(own, item.ID) {
			l.found++
		}
	}
	return err
}
