package projections

import (
	"slices"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/internal/rowkey"
	"github.com/custody/custody/internal/stix"
)

// appends are those that a batch has yet to write. Only the last can still grow.
type appends []*appendRow

type appendRow struct {
	first    event
	count    int32
	ended    bool
	types    offsets
	subjects offsets
	leaves   []byte
}

// offsets holds where each name first and last occurs in an append, so that a reader can skip the rest of it.
type offsets struct {
	names    []string
	from, to []int32
}

func (o *offsets) note(name string, offset int32) {
	if n := slices.Index(o.names, name); n >= 0 {
		o.to[n] = offset
		return
	}
	o.names, o.from, o.to = append(o.names, name), append(o.from, offset), append(o.to, offset)
}

// history indexes every event of ours, also one that could not be decoded.
func (b *batch) history(e event, leaf merkle.Hash) {
	if len(b.appends) == 0 || !b.appends[len(b.appends)-1].continuesWith(e) {
		b.appends = append(b.appends, &appendRow{first: e})
	}
	row := b.appends[len(b.appends)-1]
	row.types.note(e.Type, row.count)
	for _, subject := range indexedSubjects(e.Event) {
		if subject != "" {
			row.subjects.note(strings.ToLower(subject), row.count)
		}
	}
	row.count, row.ended, row.leaves = row.count+1, e.Last, append(row.leaves, leaf[:]...)
}

// continuesWith does not rely on the mark of an append's end alone, which a damaged envelope lacks.
func (r *appendRow) continuesWith(e event) bool {
	return !r.ended && e.Stream == r.first.Stream && e.Revision == r.first.Revision+int64(r.count) &&
		e.Time.Equal(r.first.Time) && e.Tenant == r.first.Tenant && e.Actor == r.first.Actor
}

func indexedSubjects(e events.Event) []string {
	switch d := e.(type) {
	case nil:
		return nil
	case events.IngestDecided:
		d.ObjectID = ""
		return d.Subjects()
	}
	return e.Subjects()
}

// writeAppends queues what is gathered. An append that has not ended is kept and
// written again, so the rows do not depend on where a batch happened to settle.
func (b *batch) writeAppends() {
	if len(b.appends) == 0 {
		return
	}
	var (
		keys     []rowkey.Key
		firsts   []int64
		from, to []int32
	)
	for _, row := range b.appends {
		e := row.first
		b.exec(`INSERT INTO append VALUES ($1, $2, $3, greatest($3, (SELECT reached FROM append ORDER BY first DESC LIMIT 1)),
				$4, $5, $6, $7, $8, $9, $10, $11, $12)
			ON CONFLICT (first) DO UPDATE
			SET count = excluded.count, types = excluded.types, type_from = excluded.type_from, type_to = excluded.type_to, leaves = excluded.leaves`,
			e.Sequence, e.Revision, e.Time, row.count, e.Stream,
			stix.Printable(e.Tenant), stix.Printable(e.Actor.ID), strings.ToLower(stix.Printable(e.Actor.Name)),
			row.types.names, row.types.from, row.types.to, row.leaves)
		for _, subject := range row.subjects.names {
			keys, firsts = append(keys, rowkey.Of("", subject)), append(firsts, e.Sequence)
		}
		from, to = append(from, row.subjects.from...), append(to, row.subjects.to...)
	}
	b.exec(`INSERT INTO subject SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::integer[], $4::integer[])
		ON CONFLICT (key, append) DO UPDATE SET offset_to = excluded.offset_to`, keys, firsts, from, to)

	last := b.appends[len(b.appends)-1]
	if b.appends = nil; !last.ended {
		b.appends = appends{last}
	}
}
