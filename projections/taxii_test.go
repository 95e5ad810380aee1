package projections_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

// The projector sees one append at a time while the test waits for each, and all of them in one batch when it rebuilds.
func TestDatesAddedRiseAndSurviveARebuild(t *testing.T) {
	s := newSite(t)
	poll := func() []queries.Added {
		all := queries.Poll{Limit: 1000, Selection: queries.Selection{Versions: []string{queries.AllVersions}}}
		return must(s.queries.Poll(t.Context(), auth.System("acme"), all)).Items
	}
	marked := func(n, year, marking int) string {
		return fmt.Sprintf(`{"type":"note","id":"note--%d","modified":"%d-01-01T00:00:00Z","object_marking_refs":["marking-definition--%d"]}`, n, year, marking)
	}
	marking := func(n int) string {
		return fmt.Sprintf(`{"type":"marking-definition","id":"marking-definition--%d"}`, n)
	}
	const rounds = 8
	for n := range rounds {
		s.ingest("acme", marked(n, 2020, n+1), marked(n/2, 2021+n, n), marking(n), marked(100+n, 2020, n), marked(200+n, 2020, n+2))
		s.ingest("globex", marking(n+1), note(n))
		poll()
	}

	before := poll()
	if len(before) != 5*rounds {
		t.Fatalf("%d versions, want %d", len(before), 5*rounds)
	}
	for n := 1; n < len(before); n++ {
		if !before[n].At.After(before[n-1].At) {
			t.Errorf("%+v is not after %+v", before[n], before[n-1])
		}
	}
	must(s.projector.Rebuild(t.Context(), false, func(int64) {}))
	if after := poll(); !reflect.DeepEqual(after, before) {
		t.Errorf("after a rebuild:\n%+v\nwant:\n%+v", after, before)
	}
}
