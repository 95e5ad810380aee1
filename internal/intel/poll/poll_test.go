package poll

import (
	"errors"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/outbound"
	"github.com/custody/custody/internal/testkit/feedserver"
	"github.com/custody/custody/internal/testkit/golden"
)

// poller keeps a place, as a source does.
type poller struct {
	*testing.T
	Fetcher
	Request
	server *feedserver.Server
}

func newPoller(t *testing.T, kind, path string) *poller {
	server := feedserver.Start()
	t.Cleanup(server.Close)
	allowed := []outbound.Allowance{{Range: netip.MustParsePrefix("127.0.0.1/32"), Tenant: "acme"}}
	return &poller{T: t, server: server, Request: Request{Tenant: "acme", Kind: kind, URL: server.URL + path}, Fetcher: Fetcher{
		Client: outbound.New(outbound.Config{Allowed: allowed, Timeout: time.Minute}),
		Limits: stix.Limits{BodyBytes: input.MiB, Objects: 10_000, ObjectBytes: input.MiB, Depth: 64},
	}}
}

func (p *poller) try() (body string, more bool, _ error) {
	result, err := p.Fetch(p.Context(), p.Request)
	if err != nil {
		return "", false, err
	}
	if result.Body != nil {
		defer result.Body.Close()
		content, err := io.ReadAll(result.Body)
		if err != nil {
			return "", false, err
		}
		body = string(content)
	}
	if result.Place != nil {
		p.Place = result.Place
	}
	return body, result.More, nil
}

func (p *poller) once() (body string, more bool) {
	p.Helper()
	body, more, err := p.try()
	if err != nil {
		p.Fatal(err)
	}
	return body, more
}

// drain polls until the server has no more, and returns what names finds in the bodies.
func (p *poller) drain(names func(body string) []string) (found []string, polls int) {
	p.Helper()
	for more := true; more; polls++ {
		if polls == 100 {
			p.Fatalf("the polls never end, at %s", p.Place)
		}
		var body string
		if body, more = p.once(); body != "" {
			found = append(found, names(body)...)
		}
	}
	slices.Sort(found)
	return found, polls
}

func (p *poller) fails(want string) {
	p.Helper()
	_, _, err := p.try()
	if _, ok := errors.AsType[*outbound.Failure](err); !ok || !strings.Contains(err.Error(), want) {
		p.Fatalf("got %v, want a failure that says %q", err, want)
	}
}

func (p *poller) expect(got, want []string) {
	p.Helper()
	if !slices.Equal(got, want) {
		p.Fatalf("got %q, want %q", got, want)
	}
}

func TestAFileIsFetchedOnlyWhenItHasChanged(t *testing.T) {
	p := newPoller(t, feed.List, "/list")
	for _, step := range []struct {
		served string
		force  bool
		want   string
	}{{"one", false, "one"}, {"one", false, ""}, {"one", true, "one"}, {"two", false, "two"}} {
		p.server.SetFile("/list", []byte(step.served))
		p.Force = step.force
		if got, _ := p.once(); got != step.want {
			t.Fatalf("%+v: got %q", step, got)
		}
	}
}

func TestAFilesDateCountsOnceItsSecondIsOver(t *testing.T) {
	const modified = "Wed, 02 Jan 2030 03:00:00 GMT"
	for served, want := range map[string]string{modified: "", "Wed, 02 Jan 2030 03:00:01 GMT": modified} {
		sent := validatorsOf(http.Header{"Last-Modified": {modified}, "Date": {served}}).header()
		if got := sent.Get("If-Modified-Since"); got != want {
			t.Errorf("served at %s: got %q, want %q", served, got, want)
		}
	}
}

func TestStoredPlacesStillOpen(t *testing.T) {
	stored := func(place any) (jsontext.Value, error) { return encode(place), nil }
	golden.JSON[validators](t, "file_place", stored)
	golden.JSON[mispPlace](t, "misp_place", stored)
	golden.JSON[taxiiPlace](t, "taxii_place", stored)
}

func TestEachKindFailsWithTheCause(t *testing.T) {
	for kind, path := range map[string]string{feed.CSV: "/table", feed.MISP: feedserver.MISPPath, TAXII: feedserver.TAXIIPath} {
		p := newPoller(t, kind, path)
		p.server.SetFile("/table", []byte("domain\none.example.net\n"))
		for want, fault := range map[string]feedserver.Fault{
			"web page": feedserver.ErrorPage, "cut short": feedserver.CutShort, "limit of 1 MiB": feedserver.Endless,
			"304 Not Modified": feedserver.Answering(http.StatusNotModified, ""),
		} {
			p.server.Break(0, fault)
			p.fails(want)
		}
		p.server.Break(0, feedserver.Pausing(time.Hour))
		if _, _, err := p.try(); outbound.Pause(err) != time.Hour {
			t.Errorf("%s: got %v, want a pause of an hour", kind, err)
		}
	}
}
