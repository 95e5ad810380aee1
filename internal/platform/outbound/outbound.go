// Package outbound is the one client for URLs that users type.
//
// It speaks HTTP and HTTPS only. It connects to no address that is not public, unless the operator has allowed it
// for the tenant, and checks that as it dials, so neither a name nor a redirect gets round it. Every call is bounded
// in time and size. A credential goes to the origin that it was given for, and into no error.
package outbound

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

const (
	maxRedirects = 5
	maxSilence   = 30 * time.Second
)

// Config is the operator's settings.
type Config struct {
	// Allowed names tenants by their ids.
	Allowed []Allowance
	// Timeout bounds a call, from the dial to the last byte.
	Timeout   time.Duration
	UserAgent string
}

// Client is safe for concurrent use.
type Client struct {
	config Config
	// routes has the tenants with an allowance, and public serves all others.
	routes map[string]*route
	public *route
}

// New returns a client that honours HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
func New(config Config) *Client { return newClient(config, http.ProxyFromEnvironment) }

func newClient(config Config, proxy func(*http.Request) (*url.URL, error)) *Client {
	ranges := map[string][]netip.Prefix{}
	for _, a := range config.Allowed {
		ranges[a.Tenant] = append(ranges[a.Tenant], a.Range)
	}
	c := &Client{config: config, routes: map[string]*route{}, public: newRoute(nil, proxy)}
	for tenant, allowed := range ranges {
		c.routes[tenant] = newRoute(allowed, proxy)
	}
	return c
}

// Request is a call on behalf of a tenant.
type Request struct {
	Tenant     string
	URL        *url.URL
	Header     http.Header
	Credential Credential
	// Limit bounds the answer's body, once its content encoding is undone.
	Limit input.Size
}

// Get follows redirects to an answer of 200, 204 or 304, whose body the caller closes.
// Its errors, and those of the body, are a [Failure], or else the cause of the context's end.
func (c *Client) Get(ctx context.Context, r Request) (*http.Response, error) {
	return c.bounded(ctx, r, func(d *deadlines) (*http.Response, error) { return c.follow(d, r) })
}

// Post is [Client.Get] for a call with content. It takes any answer of 2xx, and follows no redirect.
func (c *Client) Post(ctx context.Context, r Request, content []byte) (*http.Response, error) {
	return c.withContent(ctx, r, http.MethodPost, content)
}

// Delete is as [Client.Post].
func (c *Client) Delete(ctx context.Context, r Request, content []byte) (*http.Response, error) {
	return c.withContent(ctx, r, http.MethodDelete, content)
}

func (c *Client) withContent(ctx context.Context, r Request, method string, content []byte) (*http.Response, error) {
	return c.bounded(ctx, r, func(d *deadlines) (*http.Response, error) {
		answer, err := c.send(d.ctx, r, method, r.URL, bytes.NewReader(content))
		if err != nil || answer.StatusCode/100 == 2 {
			return answer, err
		}
		answer.Body.Close()
		return nil, refusal(answer, time.Now())
	})
}

func (c *Client) bounded(ctx context.Context, r Request, call func(*deadlines) (*http.Response, error)) (*http.Response, error) {
	d := startDeadlines(ctx, c.config.Timeout)
	answer, err := call(d)
	if err != nil {
		d.end()
		return nil, err
	}
	d.silence.Stop()
	answer.Body = &body{deadlines: d, sent: answer.Body, limit: r.Limit}
	if answer.ContentLength > int64(r.Limit) {
		answer.Body.Close()
		return nil, tooLarge(r.Limit)
	}
	return answer, nil
}

// follow does not use [http.Client], which passes custom headers and the URL (as Referer) on to other origins.
func (c *Client) follow(d *deadlines, r Request) (*http.Response, error) {
	at := r.URL
	for range maxRedirects + 1 {
		d.silence.Reset(d.patience)
		answer, err := c.send(d.ctx, r, http.MethodGet, at, nil)
		if err != nil {
			return nil, err
		}
		switch answer.StatusCode {
		case http.StatusOK, http.StatusNoContent, http.StatusNotModified:
			return answer, nil
		}
		answer.Body.Close()
		next, err := answer.Location()
		if err != nil || answer.StatusCode/100 != 3 {
			f := refusal(answer, time.Now())
			if r.Credential != (Credential{}) && Origin(at) != Origin(r.URL) {
				f.Message += ", after a redirect to another origin, which is not sent the credential"
			}
			return nil, f
		}
		if at.Scheme == "https" && next.Scheme == "http" {
			return nil, Failf("the server redirects from HTTPS to plain HTTP")
		}
		at = next
	}
	return nil, Failf("the server redirects more than %d times", maxRedirects)
}

func (c *Client) send(ctx context.Context, r Request, method string, to *url.URL, content io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, to.String(), content)
	if err != nil || to.Scheme != "http" && to.Scheme != "https" || to.Hostname() == "" {
		return nil, Failf("the URL, or one that it redirects to, does not begin with http:// or https:// and a host")
	}
	request.Header.Set("User-Agent", c.config.UserAgent)
	maps.Copy(request.Header, r.Header)
	if Origin(to) == Origin(r.URL) {
		r.Credential.addTo(request)
	}
	answer, err := cmp.Or(c.routes[r.Tenant], c.public).RoundTrip(request)
	if err != nil {
		// Past a redirect, the host is the server's own writing.
		host := "the host that the server redirects to"
		if to.Host == r.URL.Host {
			host = to.Host
		}
		return nil, Explain(ctx, host, err)
	}
	return answer, nil
}

// Origin is the scheme, host and port to which a credential is kept.
func Origin(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}
