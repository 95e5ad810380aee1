package features

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"
	"golang.org/x/sync/errgroup"
)

const (
	addedFirst = "X-TAXII-Date-Added-First"
	addedLast  = "X-TAXII-Date-Added-Last"
)

func (s *taxiiSteps) pollSteps(sc scenarioContext) {
	sc.Step(`^`+quoted+` polls `+quoted+`(?: from the (investigation))?$`, func(by, want, from string) {
		s.expectList("polled", s.poll(by, from), split(want))
	})
	sc.Step(`^`+quoted+` polls (\d+) objects from the investigation$`, func(by string, want int) {
		got := s.poll(by, "investigation")
		s.require(len(got) == want, "polled %q", got)
	})
	sc.Step(`^`+quoted+` finds `+quoted+`(?: in the (investigation))? with `+quoted+`$`, s.finds)
	sc.Step(`^`+quoted+`, who keeps milliseconds, gets `+quoted+` and then nothing$`, s.settles)
	sc.Step(`^`+quoted+` finds these:$`, func(by string, table *godog.Table) {
		for _, row := range rows(table) {
			s.finds(by, row["objects"], "", row["with"])
		}
	})
	sc.Step(`^`+quoted+` is told that `+quoted+` has the versions `+quoted+`$`, func(by, name, years string) {
		var got []string
		for next, more := "", true; more; {
			page := s.get(s.as(by), taxiiWorkspace+"objects/"+s.ids[name]+"/versions/?limit=2&next="+next)
			for _, version := range page.at("versions").list() {
				got = append(got, strings.TrimSuffix(version.String(), "-01-01T00:00:00.000Z"))
			}
			next, more = page.text("next"), page.text("more") == "true"
		}
		s.expectList("versions", got, split(years))
	})
	sc.Step(`^`+quoted+` is offered (\d+) of the type `+quoted+`$`, func(by string, want int, kind string) {
		s.eventually(fmt.Sprint(want, " of ", kind), func() bool {
			return len(s.get(s.as(by), taxiiWorkspace+"objects/?match[type]="+kind).at("objects").list()) == want
		})
	})
	sc.Step(`^while (\d+) senders ingest, pollers by next and by added_after get each object that `+quoted+` may have once, and no other$`, s.keepsUp)
}

// walk reads a list to its end, by next or else by added_after alone, and returns the last date added.
func (s *taxiiSteps) walk(by *caller, path, after string, byNext bool) (items []value, last string) {
	limit := 1000
	if _, rest, limited := strings.Cut(path, "limit="); limited {
		_, err := fmt.Sscanf(rest, "%d", &limit)
		s.must(err)
	}
	for next := ""; ; {
		page, header := s.ask(by, http.MethodGet, path+"&added_after="+after+"&next="+next, http.StatusOK)
		listed := page.at("objects").list()
		s.require(page.has("objects") == (listed != nil) && page.has("next") == (page.text("more") == "true"), "the page %s", page)
		if listed != nil {
			tied := strings.Contains(next, "-") && header.Get(addedFirst) == last
			s.require(len(listed) <= limit, "a page of %d has %d", limit, len(listed))
			s.require((tied || header.Get(addedFirst) > max(last, after)) && header.Get(addedLast) >= header.Get(addedFirst), "after %q came %v", max(last, after), header)
			items, last = append(items, listed...), header.Get(addedLast)
		}
		if listed != nil && listed[0].has("date_added") {
			s.expect(listed[0], "date_added", header.Get(addedFirst))
			s.expect(listed[len(listed)-1], "date_added", last)
		}
		switch {
		case !page.has("next"):
			return items, max(last, after)
		case byNext:
			next = page.text("next")
		default:
			after = last
		}
	}
}

// poll returns what is new to the caller. Small pages of both kinds and the manifest must agree on it.
func (s *taxiiSteps) poll(by, from string) []string {
	collection, after := s.collection(from), s.reached[by+from]
	objects, last := s.walk(s.as(by), collection+"objects/?limit=2", after, true)
	single, _ := s.walk(s.as(by), collection+"objects/?limit=1", after, false)
	manifest, _ := s.walk(s.as(by), collection+"manifest/?limit=3", after, true)
	s.expectList("by added_after", column(single, "id"), column(objects, "id"))
	s.expectList("the manifest", column(manifest, "id"), column(objects, "id"))
	for _, record := range manifest {
		at, err := time.Parse("2006-01-02T15:04:05.000000Z", record.text("date_added"))
		s.require(err == nil && time.Since(at).Abs() < scenarioLimit, "the date of %s", record)
		named := s.get(s.as(by), collection+"manifest/?match[id]="+record.text("id"))
		s.expect(named, "objects", []any{record.raw})
	}
	s.reached[by+from] = last
	return column(objects, "x_label")
}

// settles polls as OpenCTI does, until an answer is empty.
func (s *taxiiSteps) settles(by, want string) {
	var got []string
	s.eventually("the poller to settle", func() bool {
		page, header := s.ask(s.as(by), http.MethodGet, taxiiWorkspace+"objects/?added_after="+s.reached[by], http.StatusOK)
		for _, label := range column(page.at("objects").list(), "x_label") {
			if !slices.Contains(got, label) {
				got = append(got, label)
			}
		}
		if last := header.Get(addedLast); last != "" {
			s.reached[by] = last[:len("2006-01-02T15:04:05.000")] + "Z"
		}
		return !page.has("objects")
	})
	s.expectList("polled", got, split(want))
}

func (s *taxiiSteps) finds(by, want, in, query string) {
	for name, id := range s.ids {
		query = strings.ReplaceAll(query, "{"+name+"}", id)
	}
	objects, _ := s.walk(s.as(by), s.collection(in)+"objects/?"+query+"&limit=2", "", !strings.Contains(query, "next="))
	s.expectList(query, column(objects, "x_label"), split(want))
	manifest, _ := s.walk(s.as(by), s.collection(in)+"manifest/?"+query, "", true)
	s.expectList("the manifest of "+query, column(manifest, "id"), column(objects, "id"))
}

// traffic is one sender's bodies. Each has objects that wait for markings in the next.
func (s *taxiiSteps) traffic(sender int) (bodies [][]byte, shareable []string) {
	const rounds, each = 5, 12
	for round := range rounds + 1 {
		var names []string
		for n := 0; n < each && round < rounds; n++ {
			name := fmt.Sprintf("o%d_%d_%d", sender, round, n)
			names = append(names, name, name+"r:red", fmt.Sprintf("%sw:open%d_%d", name, sender, round), fmt.Sprintf("%ss:shut%d_%d", name, sender, round))
			shareable = append(shareable, name, name+"w")
		}
		if round > 0 {
			open, shut := fmt.Sprintf("open%d_%d", sender, round-1), fmt.Sprintf("shut%d_%d", sender, round-1)
			names = slices.Insert(names, len(names)/2, open+"=green", shut+"=amber")
			shareable = append(shareable, open, shut)
		}
		bodies = append(bodies, s.envelope(strings.Join(names, ", ")))
	}
	return bodies, shareable
}

func (s *taxiiSteps) keepsUp(senders int, by string) {
	var want []string
	var sending errgroup.Group
	for sender := range senders {
		bodies, shareable := s.traffic(sender)
		want = append(want, shareable...)
		client := s.reader()
		sending.Go(func() error {
			for _, body := range bodies {
				if err := client.Call(s.ctx, http.MethodPost, "/ingest", body, http.StatusOK, nil); err != nil {
					return err
				}
			}
			return nil
		})
	}
	sent := make(chan error, 1)
	go func() { sent <- sending.Wait() }()

	got, reached := map[bool][]string{}, map[bool]string{}
	for done := false; !done; {
		done = len(sent) > 0
		for _, byNext := range []bool{true, false} {
			items, last := s.walk(s.as(by), taxiiWorkspace+"objects/?limit=7", reached[byNext], byNext)
			got[byNext], reached[byNext] = append(got[byNext], column(items, "x_label")...), last
		}
	}
	s.must(<-sent)
	s.expectSet("by next", got[true], want)
	s.expectList("by added_after", got[false], got[true])
}
