package outbound

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/testkit/feedserver"
)

const secret = "s3cret"

// clientVia lets the tenant acme, and no other, call 127.0.0.1. A nil proxy is none.
func clientVia(proxy *url.URL, timeout time.Duration) *Client {
	allowed := []Allowance{{Range: netip.MustParsePrefix("127.0.0.1/32"), Tenant: "acme"}}
	return newClient(Config{Allowed: allowed, Timeout: timeout}, http.ProxyURL(proxy))
}

func request(t *testing.T, tenant, address string) Request {
	parsed, err := url.Parse(address + "?key=" + secret)
	if err != nil {
		t.Fatal(err)
	}
	return Request{Tenant: tenant, URL: parsed, Limit: input.MiB, Credential: Credential{Header: "Auth-Key", Value: secret}}
}

func read(ctx context.Context, c *Client, r Request) (string, error) {
	answer, err := c.Get(ctx, r)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	content, err := io.ReadAll(answer.Body)
	return string(content), err
}

func serveFile(t *testing.T) (*feedserver.Server, string) {
	server := feedserver.Start()
	t.Cleanup(server.Close)
	return server, server.SetFile("/list", []byte("the list"))
}

func expectContent(t *testing.T, c *Client, r Request, want string) {
	t.Helper()
	if got, err := read(t.Context(), c, r); got != want || err != nil {
		t.Fatalf("got %q and %v, want %q", got, err, want)
	}
}

func expectFailure(t *testing.T, c *Client, r Request, want string) {
	t.Helper()
	_, err := read(t.Context(), c, r)
	if _, ok := errors.AsType[*Failure](err); !ok || !strings.Contains(fault.Message(err), want) || strings.Contains(err.Error(), secret) {
		t.Fatalf("got %v, want a failure that says %q and holds no secret", err, want)
	}
}

func TestAnAllowanceAndItsConnectionsServeOneTenant(t *testing.T) {
	server, address := serveFile(t)
	c := clientVia(nil, time.Minute)
	expectContent(t, c, request(t, "acme", address), "the list")
	expectFailure(t, c, request(t, "globex", address), "127.0.0.1 is not a public address")
	expectFailure(t, c, request(t, "globex", strings.Replace(address, "127.0.0.1", "localhost", 1)), "is not a public address")
	if n := len(server.Requests()); n != 1 {
		t.Errorf("the server had %d requests, want only acme's", n)
	}
}

func TestBehindAProxyTheTargetIsChecked(t *testing.T) {
	target, address := serveFile(t)
	proxy, _ := serveFile(t)
	proxy.SetFile("/list", []byte("by the proxy"))
	c := clientVia(request(t, "", proxy.URL).URL, time.Minute)
	expectContent(t, c, request(t, "acme", address), "by the proxy")
	expectFailure(t, c, request(t, "globex", address), "127.0.0.1 is not a public address")
	if direct, proxied := len(target.Requests()), len(proxy.Requests()); direct != 0 || proxied != 1 {
		t.Errorf("%d requests went directly and %d by the proxy, want 0 and 1", direct, proxied)
	}
}

func TestACredentialGoesToItsOwnOriginOnly(t *testing.T) {
	for header, credential := range map[string]Credential{
		"Auth-Key": {Header: "auth-key", Value: secret}, "Authorization": {Username: "ana", Password: secret},
	} {
		own, address := serveFile(t)
		other, _ := serveFile(t)
		own.Break(0, feedserver.Redirecting(other))
		c, r := clientVia(nil, time.Minute), request(t, "acme", address)
		r.Credential = credential
		expectContent(t, c, r, "the list")
		if own.Requests()[0].Header.Get(header) == "" {
			t.Errorf("its own origin was not sent %s", header)
		}
		if sent := other.Requests()[0].Header; sent.Get(header) != "" || sent.Get("Referer") != "" {
			t.Errorf("the other origin was sent %v", sent)
		}
		other.Demand(header, secret)
		expectFailure(t, c, r, "401 Unauthorized, after a redirect to another origin")
	}
}

func TestABadAnswerFailsWithItsCause(t *testing.T) {
	for name, c := range map[string]struct {
		fault   feedserver.Fault
		timeout time.Duration
		want    string
	}{
		"silent":    {feedserver.Silent, 2 * time.Second, "it sent nothing for 1s"},
		"trickling": {feedserver.Trickling, 2 * time.Second, "took more than 2s"},
		"endless":   {feedserver.Endless, time.Minute, "larger than the limit of 1 MiB"},
		"announced": {announceTooMuch, time.Minute, "larger than the limit of 1 MiB"},
		"packed":    {packTooMuch, time.Minute, "larger than the limit of 1 MiB"},
		"cut short": {feedserver.CutShort, time.Minute, "cut short or damaged after 6 bytes"},
		"circling":  {feedserver.Circling, time.Minute, "redirects more than 5 times"},
		"pausing":   {feedserver.Pausing(time.Hour), time.Minute, "429 Too Many Requests, and asks for a pause of 1h0m0s"},
		"refusing":  {feedserver.Answering(http.StatusForbidden, secret), time.Minute, "403 Forbidden"},
		"partial":   {feedserver.Answering(http.StatusPartialContent, "the"), time.Minute, "206 Partial Content"},
		"no HTTP":   {sendRaw(secret + "\r\n\r\n"), time.Minute, "no valid HTTP answer"},
		"hung up":   {sendRaw(""), time.Minute, "without an answer"},
		"no URL":    {sendRaw("HTTP/1.1 302 Found\r\nLocation: urn:" + secret + "\r\n\r\n"), time.Minute, "does not begin with http://"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, address := serveFile(t)
			server.Break(0, c.fault)
			expectFailure(t, clientVia(nil, c.timeout), request(t, "acme", address), c.want)
		})
	}
}

func announceTooMuch(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
	w.Header().Set("Content-Length", "2000000")
}

func packTooMuch(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
	w.Header().Set("Content-Encoding", "gzip")
	packed := gzip.NewWriter(w)
	defer packed.Close()
	fmt.Fprint(packed, strings.Repeat("\n", 2<<20))
}

func sendRaw(text string) feedserver.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ *httptest.ResponseRecorder) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(conn, text)
			conn.Close()
		}
	}
}

func TestHTTPSIsNeitherGuessedNorGivenUp(t *testing.T) {
	plain, address := serveFile(t)
	secure := httptest.NewUnstartedServer(http.RedirectHandler(address, http.StatusFound))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	c := clientVia(nil, time.Minute)
	expectFailure(t, c, request(t, "acme", strings.Replace(address, "http:", "https:", 1)), "does not speak HTTPS")
	expectFailure(t, c, request(t, "acme", secure.URL), "is not trusted")

	c = clientVia(nil, time.Minute)
	c.routes["acme"].direct.TLSClientConfig = secure.Client().Transport.(*http.Transport).TLSClientConfig
	expectFailure(t, c, request(t, "acme", secure.URL), "redirects from HTTPS to plain HTTP")
	if n := len(plain.Requests()); n != 0 {
		t.Errorf("the plain server had %d requests", n)
	}
}

func TestACallThatIsGivenUpIsNotTheServersFailure(t *testing.T) {
	server, address := serveFile(t)
	for _, slow := range []feedserver.Fault{feedserver.Silent, feedserver.Trickling} {
		server.Break(0, slow)
		stopping := errors.New("stopping")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 200*time.Millisecond, stopping)
		if _, err := read(ctx, clientVia(nil, time.Minute), request(t, "acme", address)); !errors.Is(err, stopping) {
			t.Errorf("got %v", err)
		}
		cancel()
	}
}

func TestAPauseIsSecondsOrADate(t *testing.T) {
	const served = "Wed, 02 Jan 2030 03:00:00 GMT"
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Wed, 02 Jan 2030 04:00:00 GMT": time.Hour, "99999999999999999999": (1<<31 - 1) * time.Second,
		"Wed, 02 Jan 2030 02:00:00 GMT": 0, "-5": 0, "soon": 0, "": 0,
	} {
		if got := retryAfter(http.Header{"Retry-After": {value}, "Date": {served}}, time.Time{}); got != want {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}
