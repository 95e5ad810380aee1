package projections

import (
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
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

func (o *offsets) record(name string, offset int32) {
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
		b.beginAppend(e.Sequence)
	}
	row := b.appends[len(b.appends)-1]
	row.types.record(e.Type, row.count)
	for _, subject := range indexedSubjects(e.Event) {
		if subject != "" {
			row.subjects.record(strings.ToLower(subject), row.count)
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
// written again, so the rows do not depend on where a batch happened to flush.
func (b *batch) writeAppends() {
	if len(b.appends) == 0 {
		return
	}
	var rows, subjects columns
	for _, row := range b.appends {
		e := row.first
		rows.add(e.Sequence, e.Revision, e.Time, row.count, e.Stream,
			stix.Printable(e.Tenant), stix.Printable(e.Actor.ID), strings.ToLower(stix.Printable(e.Actor.Name)),
			joinBySpace(row.types.names), joinBySpace(row.types.from), joinBySpace(row.types.to), row.leaves)
		for i, subject := range row.subjects.names {
			subjects.add(rowkey.Of("", subject), e.Sequence, row.subjects.from[i], row.subjects.to[i])
		}
	}
	b.execColumns(&rows, `
		INSERT INTO append
		SELECT first, revision, time, greatest(max(time) OVER (ORDER BY first), (SELECT reached FROM append ORDER BY first DESC LIMIT 1)),
		       count, stream, tenant, actor_id, actor_name,
		       string_to_array(types, ' '), string_to_array(type_from, ' ')::integer[], string_to_array(type_to, ' ')::integer[], leaves
		FROM unnest($1::bigint[], $2::bigint[], $3::timestamptz[], $4::integer[], $5::text[], $6::text[], $7::text[], $8::text[],
		            $9::text[], $10::text[], $11::text[], $12::bytea[])
		     AS a (first, revision, time, count, stream, tenant, actor_id, actor_name, types, type_from, type_to, leaves)
		ON CONFLICT (first) DO UPDATE
		SET count = excluded.count, types = excluded.types, type_from = excluded.type_from, type_to = excluded.type_to, leaves = excluded.leaves`)
	b.execColumns(&subjects, `INSERT INTO subject SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::integer[], $4::integer[])
		ON CONFLICT (key, append) DO UPDATE SET offset_to = excluded.offset_to`)

	last := b.appends[len(b.appends)-1]
	b.appends = nil
	if !last.ended {
		b.appends = appends{last}
	}
}

// joinBySpace makes a list one value, since unnest would flatten a list of lists.
func joinBySpace[T any](list []T) string { return strings.Trim(fmt.Sprint(list), "[]") }
