package taxii

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

func FuzzNextIsRefusedOrReadsBack(f *testing.F) {
	for _, next := range []string{"", "1769851800000000", " 7 ", "-1", "4611686018427387903", "4611686018427387904", "0x10"} {
		f.Add(next)
	}
	call := &api.Call{Request: &http.Request{URL: &url.URL{}}}
	addedAfter := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	const lastYearOfPostgres = 294276
	f.Fuzz(func(t *testing.T, next string) {
		in := Paging{InCollection: InCollection{workspaceAlias}, AddedAfter: addedAfter, Next: next}
		poll, err := in.poll(call)
		if err != nil {
			if fault.KindOf(err) != fault.KindInvalid {
				t.Fatalf("not the caller's fault: %v", err)
			}
			return
		}
		if poll.After.Before(addedAfter) || poll.After.Year() > lastYearOfPostgres {
			t.Fatalf("the page starts after %v", poll.After)
		}
		in.Next = nextOf(queries.Polled{More: true, Items: []queries.Added{{At: poll.After}}})
		if again, err := in.poll(call); err != nil || !again.After.Equal(poll.After) {
			t.Fatalf("%v reads back as %v, %v", poll.After, again.After, err)
		}
	})
}
