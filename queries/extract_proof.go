package queries

import (
	"context"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/events/pack"
)

// provedAtOnce is how many events share one query for their proofs. Each may need 8 KiB of leaves.
const provedAtOnce = 2048

// proveAll proves each event, and fails at the first that is not as it was when the tree took it.
func (q *Queries) proveAll(ctx context.Context, tree tlog.Tree, found []numberedEvent) ([]pack.Proved, error) {
	proved := make([]pack.Proved, 0, len(found))
	var leaf []byte
	for chunk := range slices.Chunk(found, provedAtOnce) {
		records := make([]int64, len(chunk))
		for i, e := range chunk {
			records[i] = e.sequence - 1
		}
		proofs, err := read(ctx, q, anyTenant, func(v view) ([]tlog.RecordProof, error) {
			return merkle.ProveRecords(tree.N, records, func(levels []int, indexes []int64) ([][]byte, error) {
				return column[[]byte](ctx, v, `SELECT subtree(level, index)
					FROM unnest($1::integer[], $2::bigint[]) WITH ORDINALITY AS asked (level, index, n) ORDER BY n`, levels, indexes)
			})
		})
		if err != nil {
			return nil, err
		}
		for i, e := range chunk {
			leaf = e.AppendLeaf(leaf[:0])
			if tlog.CheckRecord(proofs[i], tree.N, tree.Hash, records[i], tlog.RecordHash(leaf)) != nil {
				return nil, errAltered(e.sequence)
			}
			proved = append(proved, pack.Proved{Sequence: e.sequence, Event: e.Stored, Proof: proofs[i]})
		}
	}
	return proved, nil
}
