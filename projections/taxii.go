package projections

import (
	"slices"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/storage/rowkey"
)

// clockChange is an event at which the log's time changes.
type clockChange struct{ sequence, at int64 }

func (b *batch) taxii(e event) {
	if at := e.Time.UnixMicro(); len(b.clockChanges) == 0 || b.clockChanges[len(b.clockChanges)-1].at != at {
		b.clockChanges = append(b.clockChanges, clockChange{e.Sequence, at})
	}
	if d, ok := e.Event.(events.IngestRequested); ok {
		// A body that was sent has a source or a stream of its own. Custody asks for its own on the stream of their cause.
		sent := d.SourceID != "" || strings.HasPrefix(e.Stream, events.IngestStream(""))
		b.exec(`INSERT INTO provenance VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, d.IngestID, d.Entries, !sent, d.Typed)
	}
}

// writeClock queues the clockChanges up to a sequence. One that says nothing new leaves no row,
// so the clock does not depend on where a batch began.
func (b *batch) writeClock(until int64) {
	var due columns
	for ; len(b.clockChanges) > 0 && b.clockChanges[0].sequence <= until; b.clockChanges = b.clockChanges[1:] {
		due.add(b.clockChanges[0].sequence, b.clockChanges[0].at)
	}
	b.execColumns(&due, `
		INSERT INTO clock SELECT sequence, at FROM (
			SELECT *, max(at - sequence) OVER (ORDER BY sequence ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS ahead
			FROM unnest($1::bigint[], $2::bigint[]) AS tick (sequence, at)
		) ticks
		WHERE (at - sequence <= greatest(ahead, (SELECT at - sequence FROM clock WHERE sequence <= $1[1] ORDER BY sequence DESC LIMIT 1))) IS NOT TRUE
		ON CONFLICT (sequence) DO UPDATE SET at = excluded.at`)
}

// taxiiPositions are the arrivals of one append that give versions a place other than their object's first.
//
// They are written after the rows of the whole batch, and look only at rows with an earlier sequence
// than their own, so they find what they would have found event by event.
type taxiiPositions struct {
	workspaces, keys    []rowkey.Key
	versions, sequences []int64
	markings            []arrival
	// naming holds the new versions that name each marking which is not well known.
	naming map[rowkey.Key][]int64
}

// record follows [objects.add]. Before and current are from [objects.current].
func (p *taxiiPositions) record(a arrival, version, before, current int64) {
	fresh := version == a.Sequence
	if before != 0 && (fresh || current != before) {
		p.workspaces, p.keys = append(p.workspaces, rowkey.Of(a.Tenant, "")), append(p.keys, a.key)
		p.versions, p.sequences = append(p.versions, version), append(p.sequences, a.Sequence)
	}
	if !fresh {
		return
	}
	for _, marking := range a.restriction.Markings {
		p.naming[marking] = append(p.naming[marking], version)
	}
	if a.object.Type() == "marking-definition" {
		p.markings = append(p.markings, a)
	}
}

// insertPositions puts the rows of moved (workspace, key, version, sequence, rank) into
// the workspace, and into each investigation in which the object was filed by then.
const insertPositions = `
	INSERT INTO placed AS p
	SELECT c.id, m.version, m.sequence, m.rank, (SELECT type FROM object WHERE key = m.key)
	FROM moved m, LATERAL (SELECT m.workspace UNION ALL SELECT investigation FROM evidence WHERE key = m.key AND sequence < m.sequence OFFSET 0) c (id)
	ON CONFLICT (version, collection) DO UPDATE SET sequence = excluded.sequence, rank = excluded.rank WHERE excluded.sequence > p.sequence`

// releaseWaiting ranks the versions that waited for the marking $2 until the sequence $3, and keeps a microsecond
// free for each. A version waits if it names the marking, or if one does that is no older and so may hide it.
const releaseWaiting = `
	WITH released AS (
		DELETE FROM waiting WHERE marking = $2 RETURNING versions
	), waited AS (
		SELECT DISTINCT v.sequence, v.key
		FROM released, unnest(versions) AS r (version),
		LATERAL (SELECT key, own_modified FROM arrival WHERE sequence = r.version OFFSET 0) naming,
		LATERAL (SELECT key, sequence FROM arrival
			WHERE key = naming.key AND sequence + 0 < $3 AND own_modified <= naming.own_modified OFFSET 0) v
		WHERE r.version < $3::bigint
	), moved AS (
		SELECT $1::uuid AS workspace, key, sequence AS version, $3 AS sequence, row_number() OVER (ORDER BY waited.sequence) AS rank FROM waited
	), room AS (
		INSERT INTO clock SELECT $3 + 1, date_of($3) + count(*) + 1 FROM moved HAVING count(*) > 0
	)` + insertPositions

func (p *taxiiPositions) write(b *batch) {
	for marking, versions := range p.naming {
		b.exec(`INSERT INTO waiting SELECT $1::uuid, $3::bigint, $2::bigint[] WHERE NOT EXISTS (SELECT FROM marking WHERE key = $1 AND arrived <= $3)`,
			marking, versions, versions[0])
	}
	for _, a := range p.markings {
		b.writeClock(a.Sequence)
		b.exec(releaseWaiting, rowkey.Of(a.Tenant, ""), a.key, a.Sequence)
	}
	if len(p.versions) > 0 {
		b.exec(`WITH moved AS (
			SELECT workspace, key, version, max(sequence) AS sequence, 0 AS rank
			FROM unnest($1::uuid[], $2::uuid[], $3::bigint[], $4::bigint[]) AS m (workspace, key, version, sequence) GROUP BY 1, 2, 3
		)`+insertPositions, p.workspaces, p.keys, p.versions, p.sequences)
	}
}

var taxiiColumns = []string{"own_level", "own_markings", "own_modified", "dated", "spec_version", "claims_custody", "unproven"}

// withTAXIIColumns adds what decides to whom a version is served, and under which name.
func (a arrival) withTAXIIColumns(row []any) []any {
	var markings, dated any
	if len(a.restriction.Markings) > 0 {
		markings = a.restriction.Markings
	}
	modified := a.object.Modified()
	if modified == "" {
		at, err := input.Time("created", a.object.Text("created"))
		if err != nil {
			at = a.Time
		}
		dated = at.UTC().Format("2006-01-02T15:04:05.999999")
	}
	origin, _ := a.object.Origin()
	return append(row, int16(a.restriction.Level), markings, modified, dated, specVersion(a.object),
		slices.Contains([]stix.Origin{stix.Sandbox, stix.RedTeam, stix.Platform}, origin), origin == stix.Sandbox && unproven(a.object))
}

// specVersion follows STIX: an object that states none is 2.0, but for an observable, which 2.0 has only inside another.
func specVersion(o *stix.Object) string {
	if stated := o.Text("spec_version"); stated == "2.0" || (stated == "" && o.Get("created").Exists()) {
		return "2.0"
	}
	return "2.1"
}

// unproven recognises the indicators that an analysis writes when it has found no evidence of malice.
func unproven(o *stix.Object) bool {
	return o.Type() == "indicator" && string(o.Get("indicator_types").Raw()) == `["unknown"]`
}
