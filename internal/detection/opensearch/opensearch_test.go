package opensearch

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/detection/sighting"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/outbound"
	"github.com/custody/custody/internal/testkit/searchserver"
)

var (
	readingAll = limits{readWhole: 1e6, records: 1e6, queries: 1000}
	narrowing  = limits{readWhole: 0, records: 1e6, queries: 1000}
)

func clusterAt(t *testing.T, address, index string) Cluster {
	t.Helper()
	at, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	loopback := outbound.Allowance{Tenant: "acme", Range: netip.MustParsePrefix("127.0.0.1/32")}
	client := outbound.New(outbound.Config{Allowed: []outbound.Allowance{loopback}, Timeout: time.Minute})
	return Cluster{Client: client, Tenant: "acme", URL: at, Index: index, TimeField: "@timestamp"}
}

func asking(texts ...string) (q sighting.Question) {
	for _, text := range texts {
		q.Values = append(q.Values, value.Parse(text))
	}
	return q
}

func countsOf(a sighting.Answer) map[string]int {
	counts := map[string]int{}
	for _, seen := range a.Seen {
		counts[seen.Value] = seen.Count
	}
	return counts
}

func day(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }

func TestAgainstOpenSearch(t *testing.T) {
	if os.Getenv("CUSTODY_SOAK") != "1" {
		t.Skip("it starts OpenSearch, so only make soak runs it")
	}
	server, err := searchserver.Start(t.Context())
	if errors.Is(err, searchserver.ErrMissing) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)

	const hash = "0123456789abcdef0123456789abcdef"
	records := []string{
		`{"@timestamp":"2026-01-01T00:00:00Z","src":"203.0.113.9","text":"asked for WWW.Evil.Example."}`,
		`{"@timestamp":"2026-01-02T00:00:00Z","src":"198.51.100.77","text":"notevil.example evil.example.org 203.0.113.99"}`,
		`{"@timestamp":"2026-01-03T00:00:00Z","src":"2001:db8:77::1","host":"cdn-1.test","uri":"/a.exe?x=1"}`,
		`{"@timestamp":"2026-01-04T00:00:00Z","text":"` + strings.Repeat("long ", 80) + `http://evil.example/x MD5=` + strings.ToUpper(hash) + `"}`,
		`{"@timestamp":"2026-01-05T00:00:00Z","text":"from <bob@mail-7.test> at [2001:0DB8:0077::2]:25 and 203.0.113.9:80"}`,
	}
	for n := range 2500 {
		records = append(records, fmt.Sprintf(`{"@timestamp":"2026-01-06T00:00:00Z","text":"host%d.many.test"}`, n))
	}
	want := map[string]int{
		"evil.example": 2, "203.0.113.9": 2, "198.51.100.64/26": 1, "2001:db8:77::/48": 2, "http://cdn-1.test/a.exe": 1,
		hash: 1, "bob@mail-7.test": 1, "many.test": 2500,
	}
	wanted := asking("unseen.example", "192.0.2.1")
	for text := range want {
		wanted.Values = append(wanted.Values, value.Parse(text))
	}
	for n := range 60 {
		wanted.Values = append(wanted.Values, value.Parse(fmt.Sprintf("never-%dx%x.example", n, n*7919)))
	}
	const keywords = `"dynamic_templates":[{"all":{"match_mapping_type":"string","mapping":{"type":"keyword"%s}}}]`
	for index, mapping := range map[string]string{
		"good-dynamic": ``,
		"good-typed":   fmt.Sprintf(keywords, "") + `,"properties":{"src":{"type":"ip"}}`,
		"good-undated": `"date_detection":false`,
		"clipped":      fmt.Sprintf(keywords, `,"ignore_above":256`),
		"sourceless":   `"_source":{"enabled":false}`,
	} {
		err := server.Call(t.Context(), http.MethodPut, "/"+index, `{"mappings":{`+mapping+`}}`)
		if err := errors.Join(err, server.Index(t.Context(), index, records...)); err != nil {
			t.Fatal(err)
		}
	}

	for way, l := range map[string]limits{"reading all": readingAll, "narrowing": narrowing} {
		for index, copies := range map[string]int{"good-dynamic": 1, "good-typed": 1, "good-undated": 1, "good-*": 3} {
			t.Run(way+" finds the same in "+index, func(t *testing.T) {
				c := clusterAt(t, server.URL, index)
				all, scaled := maps.Clone(want), func(counts map[string]int) map[string]int {
					for text := range counts {
						counts[text] *= copies
					}
					return counts
				}
				answer, err := c.search(t.Context(), wanted, l)
				if err != nil || !maps.Equal(countsOf(answer), scaled(all)) || !answer.First.Equal(day(1)) || !answer.Last.Equal(day(6)) {
					t.Errorf("got %v over %v, %v", countsOf(answer), answer.Span, err)
				}
				q := asking("evil.example", "203.0.113.9")
				q.Since, q.Until = day(2), day(4)
				answer, err = c.search(t.Context(), q, l)
				if err != nil || !maps.Equal(countsOf(answer), scaled(map[string]int{"evil.example": 1})) || !answer.Seen[0].First.Equal(day(4)) {
					t.Errorf("within a span: got %+v, %v", answer, err)
				}
			})
		}
	}

	t.Run("more addresses than one query holds", func(t *testing.T) {
		q := asking("198.51.100.77")
		for n := range 70_000 {
			q.Values = append(q.Values, value.Parse(fmt.Sprintf("2001:db8:ffff::%x:%x", n>>12+1, n&0xfff)))
		}
		answer, err := clusterAt(t, server.URL, "good-typed").search(t.Context(), q, narrowing)
		if err != nil || !maps.Equal(countsOf(answer), map[string]int{"198.51.100.77": 1}) {
			t.Errorf("got %v, %v", countsOf(answer), err)
		}
	})

	bounded := asking("evil.example")
	bounded.Since = day(1)
	for _, c := range []struct {
		index, timeField string
		limits           limits
		found            int
		says             string
	}{
		{"clipped", "@timestamp", readingAll, 2, ""},
		{"clipped", "@timestamp", narrowing, 1, "hides some or all of host, src, text and 1 more"},
		{"sourceless", "@timestamp", readingAll, 0, "_source"},
		{"good-typed", "when", readingAll, 2, "no index has the field when"},
		{"good-typed", "@timestamp", limits{readWhole: 1e6, records: 1000}, 2, "more than 1000 records"},
		{"good-typed", "@timestamp", limits{records: 1e6}, 0, "too many queries"},
		{"none-*", "@timestamp", readingAll, 0, "no index fits none-*"},
		{"good-typed,none", "@timestamp", readingAll, 0, "has no index"},
	} {
		cluster := clusterAt(t, server.URL, c.index)
		cluster.TimeField = c.timeField
		answer, err := cluster.search(t.Context(), bounded, c.limits)
		if countsOf(answer)["evil.example"] != c.found || (err == nil) != (c.says == "") || err != nil && !strings.Contains(fault.Message(err), c.says) {
			t.Errorf("%+v: got %v, %v", c, countsOf(answer), err)
		}
	}
}

// One healthy node cannot be made to give these answers.
func TestAPartialAnswerIsAnErrorBesideWhatWasFound(t *testing.T) {
	const hits = `"hits":{"total":{"value":%d},"hits":[{"_index":"a","_id":"1","_source":{` + "\n" + `"q":"evil.example"}}]}`
	const whole = `"_shards":{"total":2,"successful":2},`
	for says, first := range map[string]string{
		"only 1 of 2 shards": `{"_shards":{"total":2,"successful":1,"failed":1},` + fmt.Sprintf(hits, 1) + `}`,
		"ran out of time":    `{"timed_out":true,` + whole + fmt.Sprintf(hits, 1) + `}`,
		"503":                `{"_scroll_id":"s",` + whole + fmt.Sprintf(hits, 2) + `}`,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch user, _, _ := r.BasicAuth(); {
			case user != "ana":
				w.WriteHeader(http.StatusUnauthorized)
			case r.URL.Path == "/behind/a*/_mapping":
				fmt.Fprint(w, `{"a":{"mappings":{}}}`)
			case r.URL.Path == "/behind/a*/_search":
				_, _ = io.WriteString(w, first)
			default:
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}))
		c := clusterAt(t, server.URL+"/behind/", "a*")
		c.Credential.Username = "ana"
		answer, err := c.Search(t.Context(), asking("evil.example"))
		if err == nil || !strings.Contains(fault.Message(err), says) || countsOf(answer)["evil.example"] != 1 {
			t.Errorf("%s: got %v, %v", says, countsOf(answer), err)
		}
		server.Close()
	}
}

func TestAnotherServerIsNotTakenForAnEmptyCluster(t *testing.T) {
	for _, body := range []string{``, `<html>`, `{}`, `[]`, `"ok"`, `{"status":"ok"}`, `{"a":{}}`} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
		if _, err := clusterAt(t, server.URL, "a").Search(t.Context(), asking("evil.example")); fault.KindOf(err) != fault.KindInvalid {
			t.Errorf("%q: got %v", body, err)
		}
		server.Close()
	}
}

func TestAPieceIsWithinOneWord(t *testing.T) {
	for needle, want := range map[string]string{
		"evil.example": "evil.example", "evil-site.example": "site.example", "host1.example": "host1",
		"203.0.113.9": "203.0.113.9", "someone@a.test": "someone",
	} {
		if got := pieceOf(needle); got != want {
			t.Errorf("%s: got %s, want %s", needle, got, want)
		}
	}
}
