package poll

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/testkit/feedserver"
)

type collection struct {
	*poller
	now time.Time
	ids []string
}

func newCollection(t *testing.T, q feedserver.Quirks) *collection {
	c := &collection{poller: newPoller(t, TAXII, feedserver.TAXIIPath), now: time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)}
	c.server.SetQuirks(q)
	return c
}

// add adds groups of objects, each under a date of its own. The later an object is added, the earlier it was modified.
func (c *collection) add(gap time.Duration, groups ...int) {
	for _, size := range groups {
		c.now = c.now.Add(gap)
		for range size {
			id := fmt.Sprintf("indicator--%05d", len(c.ids))
			c.server.AddObjects(c.now, fmt.Appendf(nil, `{"type":"indicator","id":%q,"modified":"%d-01-01T00:00:00Z"}`, id, 3000-len(c.ids)))
			c.ids = append(c.ids, id)
		}
	}
}

func (c *collection) idsIn(body string) (ids []string) {
	layout, err := feed.Survey(strings.NewReader(body), feed.Options{}, c.Limits)
	if err != nil {
		c.Fatal(err)
	}
	for entry, err := range feed.Entries(strings.NewReader(body), layout, feed.Options{}, c.Limits, 0) {
		if err != nil {
			c.Fatal(err)
		}
		ids = append(ids, entry.ID)
	}
	return ids
}

func (c *collection) pollAll() []string {
	c.Helper()
	ids, _ := c.drain(c.idsIn)
	return ids
}

func TestEveryMixOfQuirksLosesNothingAndEnds(t *testing.T) {
	headers := map[string]func(time.Time) string{
		"standard": nil, "JavaScript": feedserver.JavaScriptDate,
		"absent": func(time.Time) string { return "" }, "undefined": func(time.Time) string { return "undefined" },
		"milliseconds": func(t time.Time) string { return t.Format("2006-01-02T15:04:05.000Z") },
	}
	for name, header := range headers {
		for mix := range uint64(32) {
			has := func(bit int) bool { return mix>>bit&1 == 1 }
			t.Run(fmt.Sprintf("%s %05b", name, mix), func(t *testing.T) {
				random := rand.New(rand.NewPCG(mix, uint64(len(name))))
				q := feedserver.Quirks{NoNext: has(0), Inclusive: has(1), DateHeader: header, PageSize: 1 + random.IntN(6)}
				c, gap, largest := newCollection(t, q), time.Microsecond, 1
				if has(2) {
					gap = 700 * time.Millisecond
				}
				if has(3) {
					largest = 14
				}
				if has(4) {
					c.Sample = true // so each poll stops after a few pages
				}
				var got []string
				for range 2 {
					for goal := len(c.ids) + 60; len(c.ids) < goal; {
						c.add(gap, 1+random.IntN(largest))
					}
					got = slices.Compact(slices.Sorted(slices.Values(append(got, c.pollAll()...))))
					c.expect(got, c.ids)
				}
			})
		}
	}
}

func TestAStandardServerIsAskedForEachObjectOnce(t *testing.T) {
	c := newCollection(t, feedserver.Quirks{})
	c.expect(c.pollAll(), nil)
	c.add(time.Millisecond, 25, 1)
	c.expect(c.pollAll(), c.ids)
	c.add(time.Millisecond, 12)
	c.expect(c.pollAll(), c.ids[26:])
	result, err := c.Fetch(t.Context(), c.Request)
	if err != nil || result.Body != nil || result.Place != nil {
		t.Errorf("with nothing new, got %+v and %v", result, err)
	}
	var queries []string
	for _, r := range c.server.Requests() {
		queries = append(queries, strings.ReplaceAll(r.URL.RawQuery, "2020-01-02T03%3A04%3A", ""))
	}
	c.expect(queries, []string{"", "", "next=10", "next=20", "added_after=05.002Z", "added_after=05.002Z&next=10", "added_after=05.003Z"})
}

func TestTheURLIsTheCollectionsOrThatOfItsObjects(t *testing.T) {
	for _, end := range []string{"", "/", "/objects", "/objects/"} {
		c := newCollection(t, feedserver.Quirks{})
		c.add(time.Second, 11)
		c.URL = strings.TrimSuffix(c.URL, "/") + end + "?match[type]=indicator"
		c.expect(c.pollAll(), c.ids)
		if got := c.server.Requests()[1].URL.Query().Get("match[type]"); got != "indicator" {
			t.Errorf("%q: the second page's filter is %q", end, got)
		}
	}
	newPoller(t, TAXII, "/taxii2/").fails("ending in /collections/ID/")
}

func TestADateThatFillsTheLargestPageIsPassedOnlyByForce(t *testing.T) {
	c := newCollection(t, feedserver.Quirks{NoNext: true, Inclusive: true, PageSize: 3, LargestPage: 5})
	c.add(time.Second, 7, 2)
	c.fails("force a poll")
	c.Force = true
	c.expect(c.pollAll(), slices.Delete(c.ids, 5, 7))
}

func TestARoundedDateIsTakenFromTheManifest(t *testing.T) {
	c := newCollection(t, feedserver.Quirks{NoNext: true, DateHeader: feedserver.JavaScriptDate, LargestPage: 3})
	c.add(time.Millisecond, 1, 1, 1, 1, 1, 1, 1, 1)
	c.expect(c.pollAll(), c.ids)
}

func TestPagesOfOneObjectAreStepped(t *testing.T) {
	c := newCollection(t, feedserver.Quirks{NoNext: true, Inclusive: true, LargestPage: 1})
	c.add(time.Microsecond, 1, 1, 1, 1)
	c.expect(c.pollAll(), c.ids)
}

func TestASecondThatIsNotOverIsAskedForAgain(t *testing.T) {
	const text = "2030-01-02T03:04:05Z"
	d := parseDate(text)
	if within, later := d.resumeAt(d.Time), d.resumeAt(d.Add(time.Minute)); within != "2030-01-02T03:04:04.999999Z" || later != text {
		t.Errorf("got %s within the second, and %s later", within, later)
	}
}

func TestANextThatHasExpiredIsReplacedByTheDate(t *testing.T) {
	c := newCollection(t, feedserver.Quirks{PageSize: 4})
	c.Limits.Objects = 20
	c.add(time.Second, 3, 3, 3, 3, 3)
	first, more := c.once()
	if !more {
		t.Fatal("one poll took everything")
	}
	c.Place = []byte(strings.Replace(string(c.Place), `"next":"8"`, `"next":"expired"`, 1))
	c.expect(c.idsIn(first), c.ids[:8])
	c.expect(c.pollAll(), c.ids[6:])
}

func TestAServerWhosePagesLeadNowhereFails(t *testing.T) {
	var tokens atomic.Int64
	for want, envelope := range map[string]func() string{
		"pages never end":      func() string { return fmt.Sprintf(`{"more":true,"next":%d,"objects":[{"id":"a"}]}`, tokens.Add(1)) },
		"ignores added_after":  func() string { return `{"more":"true","next":"same","objects":[{"id":"a"}]}` },
		"not a TAXII envelope": func() string { return `{"title":"Try later","http_status":"503"}` },
		"not valid JSON":       func() string { return `{"objects":[{"id":"a"}` },
	} {
		c := newCollection(t, feedserver.Quirks{})
		c.server.Break(0, func(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
			w.Header().Set("X-TAXII-Date-Added-Last", "2020-01-02T03:04:05Z")
			fmt.Fprint(w, envelope())
		})
		c.fails(want)
	}
	c := newCollection(t, feedserver.Quirks{NoNext: true, NoManifest: true, DateHeader: func(time.Time) string { return "undefined" }})
	c.add(time.Second, 11)
	c.fails("no date in X-TAXII-Date-Added-Last or its manifest")
}

func TestASampleTakesAFewPages(t *testing.T) {
	c := newCollection(t, feedserver.Quirks{})
	c.add(time.Second, 200)
	c.Sample = true
	body, more := c.once()
	c.expect(c.idsIn(body), c.ids[:10*sampleAnswers])
	if !more {
		t.Error("the sample passes for the whole")
	}
}
