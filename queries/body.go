package queries

import (
	"context"
	"encoding/binary"

	"github.com/jackc/pgx/v5"
)

// Body is an object's JSON as a list selects it. A page of large objects could be gigabytes,
// so a large one is only a reference, which [Queries.Whole] follows when its turn comes.
type Body []byte

// bodyColumn selects a [Body] from arrival. A reference is the sequence, whose first byte is zero, as no JSON's is.
const bodyColumn = `CASE WHEN octet_length(body) <= 65536 THEN body ELSE int8send(sequence) END`

// largeAtOnce keeps a crowd that asks for large objects from taking every connection.
const largeAtOnce = 2

// Whole returns the JSON. It needs no fence, since an arrival never changes.
func (q *Queries) Whole(ctx context.Context, body Body) (whole []byte, err error) {
	if !body.isReference() {
		return body, nil
	}
	if err := q.largeReads.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer q.largeReads.Release(1)
	whole, err = body.whole(ctx, q.pool)
	return whole, asFault(err)
}

func (b Body) isReference() bool { return len(b) > 0 && b[0] == 0 }

func (b Body) whole(ctx context.Context, from interface {
	QueryRow(context.Context, string, ...any) pgx.Row
},
) (whole []byte, err error) {
	if !b.isReference() {
		return b, nil
	}
	err = from.QueryRow(ctx, `SELECT body FROM arrival WHERE sequence = $1`, binary.BigEndian.Uint64(b)).Scan(&whole)
	return whole, err
}
