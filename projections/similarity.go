package projections

import "github.com/custody/custody/internal/samples/similarity"

// similarity stores and indexes the sketches of an analysis, unless it has some already.
// One event gives the sketches of at most one analysis.
func (b *batch) similarity(e event, analysisID string, s similarity.Sketches) {
	trees, paths := s.Leaves(e.Tenant)
	if len(trees) == 0 {
		return
	}
	b.exec(`
		WITH stored AS (
			INSERT INTO similarity_sketch VALUES ($1, $2, $3, $4, $5) ON CONFLICT (analysis) DO NOTHING RETURNING sequence)
		INSERT INTO similarity_leaf SELECT tree, path, sequence FROM stored, unnest($6::bigint[], $7::bigint[]) leaf (tree, path)`,
		e.Sequence, analysisID, e.Tenant, []byte(s.Byte), []byte(s.Opcode), trees, paths)
}
