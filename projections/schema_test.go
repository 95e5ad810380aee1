package projections

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

var update = flag.Bool("update", false, "write testdata/tables.golden again")

// An installation keeps its tables for as long as their version stands, so the same events must give the same rows.
// A line of the golden file is a table, its version, and a digest of its rows after each append that changed them.
func TestTablesChangeOnlyWithTheirVersion(t *testing.T) {
	const path = "testdata/tables.golden"
	models, previous, digests := newFixtureModels(t, parts...), map[string]string{}, map[string]string{}
	tables, owners := models.relations(), map[string]part{}
	for _, p := range parts {
		for _, name := range p.objects() {
			owners[name] = p
		}
	}
	for _, appended := range fixtureHistory(t) {
		models.apply(appended)
		contents := models.contents(Schema, tables)
		for _, table := range tables {
			if rows := contents[table]; rows != previous[table] {
				sum := sha256.Sum256([]byte(rows))
				previous[table] = rows
				digests[table] += fmt.Sprintf(" %d:%x", models.at.sequence, sum[:3])
			}
		}
	}
	golden, err := os.ReadFile(path)
	check(t, err)
	for line := range strings.Lines(string(golden)) {
		table, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if kept, sameVersion := strings.CutPrefix(rest, owners[table].version()); sameVersion && !strings.HasPrefix(digests[table], kept) {
			t.Fatalf("the same events now give other rows in %s: raise the logic of %q in parts.go, so that installations rebuild it",
				table, owners[table].name)
		}
	}
	var now strings.Builder
	for _, table := range slices.Sorted(maps.Keys(digests)) {
		fmt.Fprintf(&now, "%s %s%s\n", table, owners[table].version(), digests[table])
	}
	if *update {
		check(t, os.WriteFile(path, []byte(now.String()), 0o644))
	} else if now.String() != string(golden) {
		t.Errorf("%s is out of date: run go test ./projections -update", path)
	}
}

func TestOnlyTheSQLItselfCountsForTheVersion(t *testing.T) {
	const sql = "CREATE TABLE a (b text DEFAULT '-- x', c integer DEFAULT -1);"
	for other, same := range map[string]bool{
		"-- It's new.\nCREATE TABLE a (b text  DEFAULT '-- x', -- why\n  c integer DEFAULT -1);": true,
		"CREATE TABLE a (b text DEFAULT '-- y', c integer DEFAULT -1);":                          false,
		"CREATE TABLE a (b text DEFAULT '-- x', c integer DEFAULT 1);":                           false,
	} {
		if (versionOf(1, sql) == versionOf(1, other)) != same {
			t.Errorf("same version is not %v for %q", same, other)
		}
	}
	if versionOf(1, sql) == versionOf(2, sql) {
		t.Error("the logic does not count")
	}
}

func TestPostgresResolvesATLPAsGoDoes(t *testing.T) {
	models, defined := newFixtureModels(t, parts...), map[rowkey.Key]stix.TLP{}
	markings := []rowkey.Key{{0xff}} // this one has not arrived
	for level := stix.NoTLP; level <= stix.Red; level++ {
		key := rowkey.Key{byte(level)}
		markings, defined[key] = append(markings, key), level
		_, err := models.conn.Exec(t.Context(), `INSERT INTO marking VALUES ($1, $2, 1)`, key, level)
		check(t, err)
	}
	lists := [][]rowkey.Key{nil, {}}
	for _, first := range markings {
		for _, second := range markings {
			lists = append(lists, []rowkey.Key{first, second})
		}
	}
	for own := stix.NoTLP; own <= stix.Red; own++ {
		for _, named := range lists {
			var got stix.TLP
			check(t, models.conn.QueryRow(t.Context(), `SELECT tlp_of($1, $2)`, own, named).Scan(&got))
			if want := (stix.Restriction[rowkey.Key]{Level: own, Markings: named}).Resolve(defined); got != want {
				t.Errorf("%v with %x is %v in Postgres and %v in Go", own, named, got, want)
			}
		}
	}
}
