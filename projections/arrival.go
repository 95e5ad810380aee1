package projections

import (
	"context"
	"fmt"
	"sort"

	"github.com/custody/custody/internal/intel/value"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// blobBytesHeld bounds the large objects that a batch holds in memory before it writes them.
const blobBytesHeld = 8 << 20

// arrival is an ingest decision with its object parsed. One that is rejected, or the same as an earlier one, has no object.
type arrival struct {
	event
	decision events.IngestDecided
	object   *stix.Object
	key      rowkey.Key
	// restriction is what its own content says of its TLP.
	restriction stix.Restriction[rowkey.Key]
	// moment is that of its append.
	moment int64
	digest [16]byte
}

func (a arrival) accepted() bool { return a.decision.Outcome != events.Rejected }

func (a arrival) id() string {
	if a.object != nil {
		return a.object.ID()
	}
	return a.decision.ObjectID
}

func (b *batch) gatherArrival(ctx context.Context, e event, decision events.IngestDecided) (err error) {
	a := arrival{event: e, decision: decision, key: rowkey.Of(e.Tenant, decision.ObjectID), moment: b.moment}
	body := []byte(decision.Object)
	if decision.ObjectBlob != "" {
		if body, err = b.blobs.Get(ctx, decision.ObjectBlob); err != nil {
			return fmt.Errorf("read the object's blob: %w", err)
		}
		b.blobBytes += len(body)
	}
	if a.accepted() && decision.SameAs == 0 {
		if a.object, err = stix.Parse(body); err != nil {
			return fmt.Errorf("parse the object: %w", err)
		}
		level, unresolved := a.object.Marking()
		a.key = rowkey.Of(e.Tenant, a.object.ID())
		a.restriction = stix.Restriction[rowkey.Key]{Level: level, Markings: rowkey.All(e.Tenant, unresolved)}
	}
	b.arrivals = append(b.arrivals, a)
	if b.blobBytes > blobBytesHeld {
		return b.flush(ctx)
	}
	return nil
}

// bulkRows are what the arrivals of a batch add to the large tables.
type bulkRows struct{ arrivals, references, observables, objects table }

// writeArrivals makes one look-up of what exists, and then one COPY for each table.
// What the arrivals change is queued append by append, and so runs after the COPYs.
func (b *batch) writeArrivals(ctx context.Context) error {
	objects, err := b.loadForArrivals(ctx)
	if err != nil {
		return err
	}
	rows := bulkRows{
		arrivals:    table{name: "arrival", columns: arrivalColumns},
		references:  table{name: "reference", columns: []string{"target", "source", "version", "property"}},
		observables: table{name: "observable", columns: observableColumns},
		objects:     table{name: "object", columns: objectColumns},
	}
	current, gathered := b.moment, b.arrivals
	b.arrivals, b.blobBytes = nil, 0
	for len(gathered) > 0 {
		b.moment = gathered[0].moment
		end := sort.Search(len(gathered), func(i int) bool { return gathered[i].moment > b.moment })
		if err := b.addArrivals(gathered[:end], objects, &rows); err != nil {
			return err
		}
		gathered = gathered[end:]
	}
	b.moment = current
	for _, t := range []table{rows.arrivals, rows.references, rows.observables, rows.objects} {
		if err := t.copy(ctx, b.tx); err != nil {
			return fmt.Errorf("copy into %s: %w", t.name, err)
		}
	}
	return nil
}

// addArrivals takes those of one append.
func (b *batch) addArrivals(arrivals []arrival, objects *objects, rows *bulkRows) error {
	var filed filings
	known := len(objects.byKey)
	positions := taxiiPositions{naming: map[rowkey.Key][]int64{}}
	for _, a := range arrivals {
		var brought *content
		before, stood := objects.current(a.key), objects.standing(a.key)
		if a.accepted() {
			var err error
			if brought, err = objects.contentOf(&a); err != nil {
				return err
			}
			objects.add(&a, brought)
		}
		row, err := a.receiptRow()
		if err != nil {
			return err
		}
		if brought != nil {
			after := objects.current(a.key)
			positions.record(a, brought.version, before, after)
			restores := brought.version != a.Sequence && (after != before || objects.standing(a.key) != stood)
			row = append(row, brought.version, nullIfEmpty(a.decision.Part), nullIfEmpty(a.decision.Fingerprint),
				nullIfZero(a.decision.PartModified), nullIfEmpty(restores))
			if brought.version == a.Sequence {
				row = a.withTAXIIColumns(a.withVersion(row, brought))
				b.indexVersion(a, &rows.references, &rows.observables)
			}
			if a.decision.Link != nil {
				filed.add(a.event, a.id(), brought.kind, *a.decision.Link)
			}
		}
		rows.arrivals.add(row[:len(arrivalColumns)]...)
	}
	b.addToTally(arrivals[0].event, "objects", len(objects.byKey)-known)
	filed.write(b)
	positions.write(b)
	objects.write(b, &rows.objects)
	return nil
}

var arrivalColumns = append([]string{
	"sequence", "time", "ingest", "index", "outcome", "investigation", "link_type", "warnings", "key", "id",
	"version", "part", "fingerprint", "part_modified", "restores",
	"digest", "label", "confidence", "relation", "source", "target", "words", "body", "own_type", "own_origin", "own_revoked",
}, taxiiColumns...)

// receiptRow returns the columns that every arrival has, with room for those of a version.
func (a arrival) receiptRow() ([]any, error) {
	ingest, err := uuid.Parse(a.decision.IngestID)
	if err != nil {
		return nil, fmt.Errorf("ingest_id: %w", err)
	}
	var investigation, linkType, warnings, key any
	if link := a.decision.Link; link != nil {
		id, err := uuid.Parse(link.InvestigationID)
		if err != nil {
			return nil, fmt.Errorf("investigation_id: %w", err)
		}
		investigation, linkType = [16]byte(id), link.LinkType
	}
	if len(a.decision.Warnings) > 0 {
		if warnings, err = json.Marshal(a.decision.Warnings); err != nil {
			return nil, err
		}
	}
	id := a.id()
	if id != "" {
		key = a.key
	}
	return append(make([]any, 0, len(arrivalColumns)), a.Sequence, a.Time, [16]byte(ingest), a.decision.Index,
		a.decision.Outcome, investigation, linkType, warnings, key, stix.Printable(id)), nil
}

func (a arrival) withVersion(row []any, c *content) []any {
	var confidence, relation, source, target, words any
	if n, ok := a.object.Get("confidence").Number(); ok && n >= 0 && n <= 100 {
		confidence = int16(n)
	}
	if a.object.Type() == "relationship" {
		relation = stix.Printable(a.object.Text("relationship_type"))
		source, target = rowkey.Of(a.Tenant, a.object.Text("source_ref")), rowkey.Of(a.Tenant, a.object.Text("target_ref"))
	}
	if hashes := a.object.Words(); len(hashes) > 0 {
		words = hashes
	}
	return append(row, a.digest, a.object.Label(), confidence, relation, source, target, words, a.object.Raw(), c.kind, c.origin, c.revokes)
}

// indexVersion adds what a new version can be found by, and the level that it defines.
func (b *batch) indexVersion(a arrival, references, observables *table) {
	for _, ref := range a.object.IndexedRefs() {
		references.add(rowkey.Of(a.Tenant, ref.Target), a.key, a.Sequence, stix.Printable(ref.Property))
	}
	if held := a.object.Held(); len(held) > 0 {
		a.indexValues(held, observables)
	}
	for _, name := range a.object.IndexedNames() {
		key := rowkey.OfName(a.Tenant, name)
		observables.add(a.Sequence, nil, nil, a.key, false, false, false, false, key[:], nil, nil, nil, false)
	}
	if a.object.Type() == "marking-definition" {
		b.exec(`INSERT INTO marking VALUES ($1, $2, $3) ON CONFLICT (key) DO UPDATE SET level = greatest(marking.level, excluded.level)`,
			a.key, int16(a.object.Defines()), a.Sequence)
	}
}

var observableColumns = []string{
	"version", "valid_from", "valid_until", "key", "actionable", "benign", "reserved", "unproven", "value", "kind", "text", "network",
	"early",
}

func (a arrival) indexValues(all []stix.Held, observables *table) {
	prefix := rowkey.OfValues(a.Tenant)
	for _, held := range all {
		var indicated value.Indicated
		if held.Actionable {
			indicated = a.object.Indicates(held.Value, stix.Standing{Derived: true})
		}
		var network any
		if addresses, ok := held.Prefix(); ok {
			network = addresses
		}
		observables.add(a.Sequence, nullIfZero(indicated.From), nullIfZero(indicated.Until), a.key,
			held.Actionable, indicated.Benign, indicated.IsReserved(), indicated.Unproven,
			held.AppendKey(prefix), string(held.Kind), held.Text, network, indicated.From.After(a.Time))
	}
}

// table gathers rows for one COPY.
type table struct {
	name    string
	columns []string
	rows    [][]any
}

func (t *table) add(row ...any) { t.rows = append(t.rows, row) }

func (t *table) copy(ctx context.Context, tx pgx.Tx) error {
	if len(t.rows) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{t.name}, t.columns, pgx.CopyFromRows(t.rows))
	return err
}
