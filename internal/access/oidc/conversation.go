package oidc

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"

	"github.com/custody/custody/internal/platform/fault"
)

const (
	timeLimit      = 10 * time.Second
	maxAnswerBytes = 1 << 20
)

// conversation carries the requests of one call to the provider. It bounds them, and remembers an outage,
// which the libraries report as they would a bad token.
type conversation struct {
	end      context.CancelFunc
	deadline time.Time
	outage   atomic.Pointer[error]
}

func newConversation(ctx context.Context) (context.Context, *conversation) {
	c := &conversation{deadline: time.Now().Add(timeLimit)}
	ctx, c.end = context.WithDeadline(ctx, c.deadline)
	// Keys are fetched outside the context, so the client has a limit too.
	return gooidc.ClientContext(ctx, &http.Client{Transport: c, Timeout: timeLimit}), c
}

// RoundTrip implements [http.RoundTripper].
func (c *conversation) RoundTrip(request *http.Request) (*http.Response, error) {
	answer, err := fetch(request)
	if err != nil {
		c.outage.Store(&err)
	}
	return answer, err
}

func fetch(request *http.Request) (*http.Response, error) {
	if _, err := ParseURL(request.URL.String()); err != nil {
		return nil, err
	}
	answer, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxAnswerBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > maxAnswerBytes:
		return nil, fmt.Errorf("%s answered with more than %d bytes", request.URL.Redacted(), maxAnswerBytes)
	case answer.StatusCode >= http.StatusInternalServerError || answer.StatusCode == http.StatusTooManyRequests:
		return nil, fmt.Errorf("%s answered %s", request.URL.Redacted(), answer.Status)
	}
	answer.Body = io.NopCloser(bytes.NewReader(body))
	return answer, nil
}

// explain puts an outage in place of the error that it led to.
func (c *conversation) explain(err error) error {
	if outage := c.outage.Load(); outage != nil {
		err = *outage
	} else if time.Now().Before(c.deadline) {
		return err
	}
	return fault.Unavailable(err, "the sign-on provider is not available; try again later, or log in with a password")
}

// ParseURL takes only an address to which a secret may be sent: one with HTTPS, or on this machine.
func ParseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err == nil && parsed.Hostname() != "" {
		address, _ := netip.ParseAddr(parsed.Hostname()) // a name gives the zero address, which is no loopback
		local := address.IsLoopback() || parsed.Hostname() == "localhost"
		if parsed.Scheme == "https" || parsed.Scheme == "http" && local {
			return parsed, nil
		}
	}
	return nil, fmt.Errorf("%.200q must be an https:// address, or an http:// one on localhost", text)
}
