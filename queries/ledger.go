package queries

import (
	"context"
	"iter"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/postgres"
)

// Ledger returns the tree over every event so far, and how much of it is sealed.
func (q *Queries) Ledger(ctx context.Context) (merkle.Head, error) {
	return read(ctx, q, anyTenant, func(v view) (head merkle.Head, err error) {
		frontier := merkle.Frontier{Size: v.sequence}
		err = v.QueryRow(ctx, `SELECT frontier, sealed, written,
			(SELECT revision + count - 1 FROM append WHERE stream = $1 ORDER BY first DESC LIMIT 1) FROM checkpoint`, events.LogStream).
			Scan(&frontier.Hashes, &head.Sealed, &head.Written, &head.Revision)
		if err == nil {
			head.Tree = frontier.Tree()
		}
		return head, err
	})
}

// VerifierKey returns the key that checks the log's checkpoints.
func (q *Queries) VerifierKey(ctx context.Context) (string, error) {
	return read(ctx, q, anyTenant, func(v view) (key string, err error) {
		err = v.QueryRow(ctx, `SELECT verifier_key FROM checkpoint`).Scan(&key)
		return key, err
	})
}

func (v view) subtrees(ctx context.Context) merkle.Subtrees { return postgres.Subtrees(ctx, v) }

// Proof shows that a leaf, or a smaller tree, is part of a tree.
type Proof struct {
	Tree tlog.Tree
	// Part is the leaf's hash, or the smaller tree's root.
	Part   tlog.Hash
	Hashes []tlog.Hash
	// Leaf is the event's line, in a proof of inclusion.
	Leaf []byte
}

// Inclusion proves that an event is in the tree of a size. A size of 0 is the present one.
func (q *Queries) Inclusion(ctx context.Context, sequence, size int64) (Proof, error) {
	return q.prove(ctx, "sequence", sequence, size, func(v view, p *Proof) (err error) {
		if p.Hashes, err = tlog.ProveRecord(p.Tree.N, sequence-1, v.subtrees(ctx)); err != nil {
			return err
		}
		var stream string
		var revision int64
		err = v.QueryRow(ctx, `SELECT stream, revision + $1 - first FROM append WHERE first <= $1 ORDER BY first DESC LIMIT 1`, sequence).Scan(&stream, &revision)
		if err != nil {
			return err
		}
		for record, err := range q.log.Read(ctx, stream, revision, 1) {
			if err != nil {
				return err
			}
			p.Leaf = record.AppendLeaf(nil)
		}
		p.Part = tlog.RecordHash(p.Leaf)
		if tlog.CheckRecord(p.Hashes, p.Tree.N, p.Tree.Hash, sequence-1, p.Part) != nil {
			return errAltered(sequence)
		}
		return nil
	})
}

// Consistency proves that the tree of one size is a prefix of that of another. A size of 0 is the present one.
func (q *Queries) Consistency(ctx context.Context, from, size int64) (Proof, error) {
	return q.prove(ctx, "from", from, size, func(v view, p *Proof) (err error) {
		if p.Part, err = tlog.TreeHash(from, v.subtrees(ctx)); err == nil {
			p.Hashes, err = tlog.ProveTree(p.Tree.N, from, v.subtrees(ctx))
		}
		return err
	})
}

func (q *Queries) prove(ctx context.Context, field string, part, size int64, fill func(view, *Proof) error) (Proof, error) {
	return read(ctx, q, anyTenant, func(v view) (p Proof, err error) {
		if size == 0 {
			size = v.sequence
		}
		switch {
		case size > v.sequence:
			return p, fault.Invalid("size must be at most %d, where the history ends", v.sequence)
		case part > size:
			return p, fault.Invalid("%s must be at most the size, %d", field, size)
		}
		if p.Tree, err = v.subtrees(ctx).Tree(size); err == nil {
			err = fill(v, &p)
		}
		return p, err
	})
}

func errAltered(sequence int64) error {
	return fault.Conflict("the log has been altered: event %d in the store is not the one that was sealed", sequence)
}

// sealedEvents yields the first size events from the log, and fails at the first that is not as it was when the tree took it.
func (q *Queries) sealedEvents(ctx context.Context, size int64) iter.Seq2[events.Stored, error] {
	const hashesAtOnce = 8192
	return func(yield func(events.Stored, error) bool) {
		var (
			sequence     int64
			hashes, leaf []byte
		)
		for record, err := range q.log.ReadAll(ctx, eventlog.Position{}) {
			if err == nil && !record.Ours() {
				continue
			}
			sequence++
			if err == nil && len(hashes) == 0 {
				err = q.pool.QueryRow(ctx, `SELECT string_agg(leaves, '' ORDER BY first) FROM append WHERE first BETWEEN $1 AND $1 + $2`, sequence, hashesAtOnce).Scan(&hashes)
			}
			leaf = record.AppendLeaf(leaf[:0])
			if err == nil && (len(hashes) == 0 || tlog.RecordHash(leaf) != tlog.Hash(hashes)) {
				err = errAltered(sequence)
			}
			if !yield(record.Stored, asFault(err)) || err != nil || sequence == size {
				return
			}
			hashes = hashes[tlog.HashSize:]
		}
		yield(events.Stored{}, errAltered(sequence+1))
	}
}
