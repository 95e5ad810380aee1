package projections_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/similarity"
	"github.com/custody/custody/internal/samples/similarity/sketchtest"
	"github.com/custody/custody/projections"
)

// sketched adds an analysis for each of the sketches, in order, and returns their ids.
func (s *site) sketched(tenant string, all ...similarity.Sketches) (ids []string) {
	err := pgx.BeginFunc(s.Context(), s.pool, func(tx pgx.Tx) error {
		var sequence int64
		must(tx.Exec(s.Context(), `SET LOCAL custody.moment = 0`))
		if err := tx.QueryRow(s.Context(), `SELECT count(*) FROM analysis`).Scan(&sequence); err != nil {
			return err
		}
		for _, sketches := range all {
			id := uuid.NewString()
			ids, sequence = append(ids, id), sequence+1
			must(tx.Exec(s.Context(), `
				INSERT INTO analysis (id, tenant, sequence, sha256, state, submitted_at, size, priority, timeout,
					sha1, md5, name, lower_name, mime, decision, submitter, stages, verdict, alarming)
				VALUES ($1, $2, $3, $4, 'completed', now(), 1, 5, 60, '', '', '', '', '', 'accepted', '', '{}', 'unknown', false)`, id, tenant, sequence, "hash of "+id))
			if err := projections.IndexSketches(s.Context(), tx, tenant, sequence, id, sketches); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		s.Fatal(err)
	}
	return ids
}

func TestSimilarGivesEachNeighbourOnceWithItsBestScore(t *testing.T) {
	s, random := newSite(t), rand.New(rand.NewPCG(1, 1))
	base := sketchtest.Program(random)
	like := func(bytes, opcodes float64) similarity.Sketches {
		return similarity.Sketches{Byte: sketchtest.Variant(random, base.Byte, bytes), Opcode: sketchtest.Variant(random, base.Opcode, opcodes)}
	}
	ids := s.sketched("acme", like(0.7, 0.9), base, like(0.8, 0.6), base.Only(similarity.Byte), base, like(0.2, 0.2), similarity.Sketches{})
	s.sketched("globex", base)

	for _, c := range []struct {
		threshold float64
		flavour   string
		limit     int
		want      string
	}{
		{0.5, "either", 25, "[3 byte 1.0 false 4 byte 1.0 false 0 opcode 0.9 true 2 byte 0.8 false]"},
		{0.5, "opcode", 25, "[4 opcode 1.0 false 0 opcode 0.9 true 2 opcode 0.6 false]"},
		{0.75, "byte", 25, "[3 byte 1.0 false 4 byte 1.0 false 2 byte 0.8 false]"},
		{1, "either", 1, "[3 byte 1.0 false]"},
		{0, "opcode", 25, "[4 opcode 1.0 false 0 opcode 0.9 true 2 opcode 0.6 false 5 opcode 0.2 false]"},
	} {
		var got []string
		for _, n := range must(s.queries.Similar(t.Context(), "acme", ids[1], c.threshold, c.flavour, c.limit)) {
			got = append(got, fmt.Sprintf("%d %s %.1f %t", slices.Index(ids, n.AnalysisID), n.Flavour, n.Score, n.Earlier))
			if n.SHA256 != "hash of "+n.AnalysisID {
				t.Errorf("neighbour %+v has another's hash", n)
			}
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	if got := must(s.queries.Similar(t.Context(), "acme", ids[6], 0, "either", 25)); len(got) > 0 {
		t.Errorf("without a sketch: %v", got)
	}
	for _, id := range []string{ids[1], uuid.NewString(), "no id"} {
		if _, err := s.queries.Similar(t.Context(), "globex", id, 0.5, "either", 25); fault.KindOf(err) != fault.KindNotFound {
			t.Errorf("%s: %v", id, err)
		}
	}
}

func TestTheFirstSketchesOfAnAnalysisStand(t *testing.T) {
	s, random := newSite(t), rand.New(rand.NewPCG(2, 2))
	sketches := sketchtest.Program(random)
	ids := s.sketched("acme", sketches, sketches)
	err := pgx.BeginFunc(t.Context(), s.pool, func(tx pgx.Tx) error {
		return projections.IndexSketches(t.Context(), tx, "acme", 3, ids[1], sketchtest.Program(random))
	})
	if got := must(s.queries.Similar(t.Context(), "acme", ids[0], 1, "either", 25)); err != nil || len(got) != 1 {
		t.Errorf("after a repeat: %v, %v", got, err)
	}
}

func TestAFamilyOfEqualSketchesFillsTheAnswer(t *testing.T) {
	s := newSite(t)
	ids := s.sketched("acme", slices.Repeat([]similarity.Sketches{sketchtest.Program(rand.New(rand.NewPCG(3, 3)))}, 150)...)
	if got := must(s.queries.Similar(t.Context(), "acme", ids[149], 0.85, "either", 100)); len(got) != 100 {
		t.Errorf("%d neighbours", len(got))
	}
}

func TestTheIndexFindsPairsAboveTheThreshold(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for a short run")
	}
	const programs, pairs = 4000, 60
	s, random := newSite(t), rand.New(rand.NewPCG(4, 4))
	all := make([]similarity.Sketches, programs)
	for i := range all {
		all[i] = sketchtest.Program(random).Only(similarity.Byte)
	}
	ids := s.sketched("acme", all...)
	for round, threshold := range []float64{0.25, 0.3, 0.4, 0.5, 0.85} {
		missed := pairs
		for i := round * pairs; i < (round+1)*pairs; i++ {
			variant := s.sketched("acme", similarity.Sketches{Byte: sketchtest.Variant(random, all[i].Byte, threshold+0.1)})[0]
			found := must(s.queries.Similar(t.Context(), "acme", ids[i], threshold, "byte", 100))
			if slices.ContainsFunc(found, func(n similarity.Neighbour) bool { return n.AnalysisID == variant }) {
				missed--
			}
		}
		if t.Logf("at %v, %d of %d pairs are missed", threshold, missed, pairs); missed*20 > pairs {
			t.Fail()
		}
	}
}

func TestTheIndexFindsPairsOfSystemPrograms(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for a short run")
	}
	var all []similarity.Sketches
	for _, path := range must(filepath.Glob("/usr/bin/*")) {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() < 512<<10 && len(all) < 500 {
			data, _ := os.ReadFile(path) // one that cannot be read has no sketch
			all = append(all, similarity.Sketches{Byte: similarity.OfBytes(data)})
		}
	}
	s := newSite(t)
	ids := s.sketched("acme", all...)
	for _, threshold := range []float64{0.1, 0.3, 0.5} {
		const limit = 100
		var want, got int
		for i := 0; i < len(all); i += 8 {
			above := 0
			for j := range all {
				if j != i && similarity.Estimate(all[i].Byte, all[j].Byte) >= threshold+0.1 {
					above++
				}
			}
			want += min(above, limit)
			for _, n := range must(s.queries.Similar(t.Context(), "acme", ids[i], threshold, "byte", limit)) {
				if n.Score >= threshold+0.1 {
					got++
				}
			}
		}
		if t.Logf("at %v, %d of %d pairs are found", threshold, got, want); got*100 < want*95 {
			t.Fail()
		}
	}
}
