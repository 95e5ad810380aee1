package projections

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

const fixtureEnvelope = `{"time":"TIME","actor_kind":"user","actor_id":"00000000-0000-4000-8000-000000000001","actor_name":"zoë",` +
	`"tenant":"default","correlation_id":"c","last":"LAST"}`

// fixtureHistory reads testdata/history.txt as the projector would get it from the log: one slice for each append.
func fixtureHistory(t *testing.T) [][]entry {
	text, err := os.ReadFile("testdata/history.txt")
	check(t, err)
	return historyOf(string(text))
}

// historyOf reads appends in the form of testdata/history.txt.
func historyOf(text string) [][]entry {
	var (
		records   []eventlog.Record
		stream    string
		at        = time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
		revisions = map[string]int64{}
		lines     = slices.Collect(strings.Lines(text))
	)
	for i, line := range lines {
		if !strings.HasPrefix(line, " ") {
			stream, at = strings.TrimSpace(line), at.Add(time.Second)
			continue
		}
		last := "true"
		if i+1 < len(lines) && strings.HasPrefix(lines[i+1], " ") {
			last = ""
		}
		name, data, _ := strings.Cut(strings.TrimSpace(line), " ")
		envelope := strings.NewReplacer("TIME", at.Format(time.RFC3339), "LAST", last).Replace(fixtureEnvelope)
		record := eventlog.Record{
			Stored:   events.Stored{Stream: stream, Revision: revisions[stream], Type: name, Metadata: []byte(envelope), Data: []byte(data)},
			Position: eventlog.Position{Commit: uint64(len(records) + 1)},
		}
		binary.BigEndian.PutUint64(record.ID[:], record.Position.Commit)
		revisions[stream]++
		records = append(records, record)
	}
	return slices.Collect(wholeAppends(slices.Values(records)))
}

// fixtureModels are read models that a test feeds by hand.
type fixtureModels struct {
	*testing.T
	conn  *pgx.Conn
	at    checkpoint
	parts []part
}

func newFixtureModels(t *testing.T, parts ...part) *fixtureModels {
	conn, err := pgx.Connect(t.Context(), pgtest.URL(t))
	check(t, err)
	t.Cleanup(func() { conn.Close(t.Context()) })
	check(t, createSchema(t.Context(), conn, Schema, parts))
	m := &fixtureModels{T: t, conn: conn, parts: parts}
	m.exec(`SET timezone = 'UTC'; SET custody.moment = 0`)
	return m
}

// apply projects the appends as one batch. None may be parked.
func (m *fixtureModels) apply(appends ...[]entry) {
	var err error
	m.at, err = target{parts: m.parts}.commit(m.Context(), m.conn, m.at.position, slices.Concat(appends...))
	check(m.T, err)
	if parked := m.column(`SELECT type || ': ' || cause FROM parked`); len(parked) > 0 {
		m.Fatalf("parked: %v", parked)
	}
}

func (m *fixtureModels) column(sql string, args ...any) []string {
	rows, _ := m.conn.Query(m.Context(), sql, args...)
	column, err := pgx.CollectRows(rows, pgx.RowTo[string])
	check(m.T, err)
	return column
}

func (m *fixtureModels) exec(sql string) {
	_, err := m.conn.Exec(m.Context(), sql)
	check(m.T, err)
}

// relations names the tables and views that events are projected into, less the past that they keep.
func (m *fixtureModels) relations() []string {
	return m.column(`SELECT relname::text FROM pg_class WHERE relnamespace = $1::regnamespace AND relkind IN ('r', 'v')
		AND relname !~ '^(part|projected)$|_(old|gone)$'`, Schema)
}

// contents returns the rows of some relations of a schema as text, in an order that does not depend on how they were written.
func (m *fixtureModels) contents(schema string, relations []string) map[string]string {
	var selects []string
	for _, name := range relations {
		row, where := `to_jsonb(t) - '{_born,_since}'::text[]`, ""
		switch name {
		case "checkpoint":
			row = `jsonb_build_array(sequence, blocked_tenants)`
		case "clock":
			where = ` WHERE sequence <= (SELECT sequence FROM ` + schema + `.checkpoint)` // a row may date the next event
		}
		selects = append(selects, fmt.Sprintf(`SELECT '%s ' || (%s)::text FROM %s.%[1]s t%[4]s`, name, row, schema, where))
	}
	contents := map[string]string{}
	for _, line := range slices.Sorted(slices.Values(m.column(strings.Join(selects, " UNION ALL ")))) {
		name, row, _ := strings.Cut(line, " ")
		contents[name] += row + "\n"
	}
	return contents
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheFixtureHoldsEveryTypeOfEvent(t *testing.T) {
	// A seal is a signature over what precedes it, and changes no table but the checkpoint.
	held := map[string]bool{events.LogSealed{}.Type(): true}
	for _, e := range slices.Concat(fixtureHistory(t)...) {
		held[e.record.Type] = true
	}
	for _, name := range events.Types() {
		if !held[name] {
			t.Errorf("add a %s to the end of testdata/history.txt", name)
		}
	}
}
