package virustotal

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/custody/custody/internal/samples/virustotal/virustotaltest"
)

const key = "key-of-the-test"

func hash(n int) string { return fmt.Sprintf("%064x", n) }

// rig is a client of a local server, with a clock that the test moves.
type rig struct {
	*Client
	t      *testing.T
	server *virustotaltest.Server
	clock  time.Time
}

func newRig(t *testing.T, options ...Option) *rig {
	r := &rig{t: t, server: virustotaltest.New(key), clock: time.Unix(1_800_000_000, 0)}
	t.Cleanup(r.server.Close)
	r.Client = New(r.server.URL+"/api/v3/", key+"\n", options...)
	r.now = func() time.Time { return r.clock }
	return r
}

// after waits, looks hash n up, and checks the error and the requests that the server has had in all.
func (r *rig) after(wait time.Duration, n int, want error, requests int) {
	r.t.Helper()
	r.clock = r.clock.Add(wait)
	v, err := r.Lookup(r.t.Context(), hash(n))
	if got := len(r.server.Requests()); !errors.Is(err, want) || got != requests || err != nil && v.Verdict != Unknown {
		r.t.Fatalf("got %+v, %v after %d requests; want %v after %d", v, err, got, want, requests)
	}
}

func TestVerdicts(t *testing.T) {
	r := newRig(t, WithQuota(0, 0))
	seen := time.Unix(1_700_000_000, 0).UTC()
	for n, c := range []struct {
		report virustotaltest.Report
		want   Verdict
	}{
		{virustotaltest.Report{Undetected: 60, Harmless: 2, Analysed: seen}, Verdict{Clean, new(0), new(62), &seen}},
		{virustotaltest.Report{Suspicious: 1, Undetected: 60}, Verdict{Suspicious, new(0), new(61), nil}},
		{virustotaltest.Report{Malicious: 2, Suspicious: 4, Undetected: 60}, Verdict{Suspicious, new(2), new(66), nil}},
		{virustotaltest.Report{Malicious: 3, Undetected: 60}, Verdict{Malicious, new(3), new(63), nil}},
		{virustotaltest.Report{}, Verdict{Verdict: Unknown}},
	} {
		r.server.Know(hash(n), c.report)
		if got, err := r.Lookup(t.Context(), hash(n)); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%+v: got %+v, %v", c.report, got, err)
		}
	}
	if got, err := r.Lookup(t.Context(), hash(99)); err != nil || got != (Verdict{Verdict: Unknown}) {
		t.Errorf("a hash that it does not know: %+v, %v", got, err)
	}
	if _, err := r.Lookup(t.Context(), "../users"); !errors.Is(err, ErrHash) {
		t.Errorf("not a hash: %v", err)
	}
}

func TestCache(t *testing.T) {
	r := newRig(t)
	r.server.Know(hash(1), virustotaltest.Report{Undetected: 1})
	r.after(0, 1, nil, 1)
	r.after(0, 2, nil, 2)
	r.after(time.Minute, 2, nil, 2)
	r.after(unknownTTL, 1, nil, 2)
	r.after(0, 2, nil, 3)
	r.after(knownTTL, 1, nil, 4)
}

func TestQuota(t *testing.T) {
	r := newRig(t, WithQuota(2, 3))
	r.after(0, 1, nil, 1)
	r.after(30*time.Second, 2, nil, 2)
	r.after(29*time.Second, 3, ErrQuota, 2)
	r.after(0, 1, nil, 2)
	r.after(time.Second, 3, nil, 3)
	r.after(time.Hour, 4, ErrQuota, 3)
	r.after(day, 4, nil, 4)
}

func TestBacksOff(t *testing.T) {
	r := newRig(t)
	r.server.Allow(0)
	r.after(0, 1, ErrThrottled, 1)
	r.after(59*time.Second, 2, ErrThrottled, 1)
	r.after(time.Second, 2, ErrThrottled, 2)
	r.server.Allow(1)
	r.after(time.Minute, 2, ErrThrottled, 2)
	r.after(time.Minute, 2, nil, 3)
	if got := retryAfter(r.clock, "7", time.Minute); got != 7*time.Second {
		t.Errorf("Retry-After: %v", got)
	}
}

func TestOnlyARefusedKeyIsFinal(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden} {
		r := newRig(t)
		r.server.Fail(http.StatusServiceUnavailable)
		r.after(0, 1, ErrAnswer, 1)
		r.server.Fail(status)
		r.after(0, 1, ErrKey, 2)
		r.after(2*day, 2, ErrKey, 2)
	}
}

func TestEqualLookupsShareACall(t *testing.T) {
	r := newRig(t)
	r.server.Delay(200 * time.Millisecond)
	impatient, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := r.Lookup(impatient, hash(1)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a caller that leaves: %v", err)
	}
	var lookups sync.WaitGroup
	for range 50 {
		lookups.Go(func() {
			if _, err := r.Lookup(t.Context(), hash(1)); err != nil {
				t.Error(err)
			}
		})
	}
	lookups.Wait()
	r.after(0, 1, nil, 1)
}

func TestTimeLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.server.Delay(time.Minute)
	r.after(0, 1, ErrTimeout, 1)
}

func TestOddAnswersRevealNothing(t *testing.T) {
	elsewhere := virustotaltest.New(key)
	defer elsewhere.Close()
	text := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
	}
	for name, handler := range map[string]http.Handler{
		"a redirect":     http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect),
		"a page":         text("<html>" + key),
		"no report":      text(`{"data":{}}`),
		"negative count": text(`{"data":{"attributes":{"last_analysis_stats":{"malicious":-1}}}}`),
		"a hang-up":      http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
	} {
		server := httptest.NewServer(handler)
		v, err := New(server.URL, key).Lookup(t.Context(), hash(1))
		server.Close()
		if err == nil || v.Verdict != Unknown || strings.Contains(err.Error(), key) ||
			strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("%s: got %+v, %v", name, v, err)
		}
	}
	if got := elsewhere.Requests(); len(got) > 0 {
		t.Errorf("a redirect was followed: %v", got)
	}
}
