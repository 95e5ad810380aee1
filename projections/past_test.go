package projections

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/events"
)

func sameContents(t *testing.T, when string, got, want map[string]string, relations []string) {
	t.Helper()
	for _, name := range relations {
		if got[name] != want[name] {
			t.Fatalf("%s, %s holds\n%s\nand should hold\n%s", when, name, got[name], want[name])
		}
	}
}

// This is also what fails on a table that has no past, or that says that it is only added to and is not.
func TestEveryTableReadsAtEachMomentAsItDidThen(t *testing.T) {
	checkEveryMoment(t, fixtureHistory(t))
}

func checkEveryMoment(t *testing.T, history [][]entry) {
	stepwise := newFixtureModels(t, parts...)
	relations := stepwise.relations()
	then := map[int64]map[string]string{0: stepwise.contents(Schema, relations)}
	for _, appended := range history {
		stepwise.apply(appended)
		then[stepwise.at.sequence] = stepwise.contents(Schema, relations)
	}
	batched := newFixtureModels(t, parts...)
	batched.apply(history...)

	for name, models := range map[string]*fixtureModels{"append by append": stepwise, "in one batch": batched} {
		models.exec(`CALL show_past_in('` + pastSchema + `')`)
		for moment, want := range then {
			models.exec(fmt.Sprint(`SET custody.moment = `, moment))
			sameContents(t, fmt.Sprintf("projected %s, at %d", name, moment), models.contents(pastSchema, relations), want, relations)
		}
	}
}

func TestATableThatCanHaveNoPastIsRefused(t *testing.T) {
	models := newFixtureModels(t, parts[0])
	_, err := models.conn.Exec(t.Context(), `CREATE TABLE loose (n integer); CALL keep_past_of('loose')`)
	if err == nil || !strings.Contains(err.Error(), "loose can have no past") {
		t.Errorf("error = %v", err)
	}
}

// An upgrade builds a part without the others.
func TestEachPartIsProjectedAloneAsWithTheOthers(t *testing.T) {
	history, whole := fixtureHistory(t), newFixtureModels(t, parts...)
	whole.apply(history...)
	alone, files := newFixtureModels(t, parts[0]), append([]string{"past"}, parts[0].files...)
	for _, p := range parts[1:] {
		alone.parts, alone.at, files = []part{parts[0], p}, checkpoint{}, append(files, p.files...)
		check(t, createSchema(t.Context(), alone.conn, Schema, alone.parts))
		alone.apply(history...)
		relations := alone.relations()
		sameContents(t, "with "+p.name+" alone", alone.contents(Schema, relations), whole.contents(Schema, relations), relations)
	}
	embedded, err := fs.Glob(sqlFiles, "*.sql")
	check(t, err)
	for _, file := range embedded {
		if !slices.Contains(files, strings.TrimSuffix(file, ".sql")) {
			t.Errorf("%s belongs to no part: add it to parts.go", file)
		}
	}
}

// A batch writes these in a few statements, which keep the past themselves.
func TestNotesInOneBatchHaveThePastOfNotesOneByOne(t *testing.T) {
	const id = "00000000-0000-4000-8000-00000000000"
	var text strings.Builder
	add := func(investigation string, types ...string) {
		fmt.Fprintln(&text, events.InvestigationStream(id+investigation))
		for _, name := range types {
			fmt.Fprintf(&text, `  %s.v1 {"investigation_id":%q,"owner_id":%[2]q,"note_id":%[2]q,"title":"t","content":"c"}`+"\n",
				name, id+investigation)
		}
	}
	add("a", "investigation.created", "note.added", "note.added")
	add("b", "investigation.created")
	for _, investigation := range []string{"a", "b", "a", "a"} {
		add(investigation, "note.added")
	}
	add("b", "note.added", "note.added")
	add("a", "investigation.updated")
	add("b", "note.added")
	add("b", "investigation.deleted")
	add("a", "note.added")
	checkEveryMoment(t, historyOf(text.String()))
}
