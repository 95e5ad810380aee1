// Package virustotal asks VirusTotal (API v3) what it knows of a file.
//
// Only a SHA-256 is ever sent, and the key goes to the configured address
// alone. A look-up takes at most three seconds and never waits for quota.
// Every error is a short sentence that may be shown to a user: it holds
// neither the key, the address nor anything that the service wrote.
package virustotal

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

// The quota of a public key.
const (
	DefaultPerMinute = 4
	DefaultPerDay    = 500
)

const (
	lookupTimeout = 3 * time.Second
	cacheSize     = 10_000
	knownTTL      = day
	// A file that is new to the service may soon be known to it.
	unknownTTL = time.Hour
)

// The reasons why a look-up fails.
var (
	ErrHash        = errors.New("only a SHA-256 can be looked up")
	ErrQuota       = errors.New("the VirusTotal quota is used up for now")
	ErrThrottled   = errors.New("VirusTotal asked for fewer requests")
	ErrKey         = errors.New("VirusTotal refused the API key")
	ErrTimeout     = errors.New("VirusTotal did not answer in time")
	ErrUnreachable = errors.New("VirusTotal could not be reached")
	ErrAnswer      = errors.New("VirusTotal gave an unexpected answer")
)

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Client looks hashes up. It is safe for concurrent use.
type Client struct {
	files string
	key   string
	http  *http.Client
	now   func() time.Time
	quota quota
	cache *lru.Cache[string, cached]
	calls singleflight.Group
}

type cached struct {
	report  report
	expires time.Time
}

// Option changes a default of New.
type Option func(*Client)

// WithQuota sets how many requests may be sent in any minute and in any 24 hours. Zero lifts that limit.
func WithQuota(perMinute, perDay int) Option {
	return func(c *Client) { c.quota.minute.limit, c.quota.day.limit = perMinute, perDay }
}

// New returns a client of the service at baseURL, which may or may not end in /api/v3.
func New(baseURL, key string, options ...Option) *Client {
	cache, _ := lru.New[string, cached](cacheSize) // fails only for a size below 1
	c := &Client{
		files: strings.TrimSuffix(strings.TrimRight(baseURL, "/"), "/api/v3") + "/api/v3/files/",
		key:   strings.TrimSpace(key),
		http: &http.Client{
			// net/http would pass the key on to wherever a redirect points.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		now: time.Now,
		quota: quota{
			minute: window{limit: DefaultPerMinute, span: time.Minute},
			day:    window{limit: DefaultPerDay, span: day},
		},
		cache: cache,
	}
	for _, option := range options {
		option(c)
	}
	return c
}

// Lookup returns the verdict on a hash. A hash that the service does not know
// is Unknown and no error; with an error the verdict is Unknown too.
func (c *Client) Lookup(ctx context.Context, sha256 string) (Verdict, error) {
	unknown := Verdict{Verdict: Unknown}
	hash := strings.ToLower(sha256)
	if !sha256Hex.MatchString(hash) {
		return unknown, ErrHash
	}
	if ctx.Err() == nil {
		// The call is shared, so it must outlive the caller who happened to start it.
		call := c.calls.DoChan(hash, func() (any, error) { return c.report(context.WithoutCancel(ctx), hash) })
		select {
		case result := <-call:
			return result.Val.(report).verdict(), result.Err
		case <-ctx.Done():
		}
	}
	return unknown, fmt.Errorf("the VirusTotal look-up was cut short: %w", ctx.Err())
}

func (c *Client) report(ctx context.Context, hash string) (report, error) {
	if hit, ok := c.cache.Get(hash); ok && c.now().Before(hit.expires) {
		return hit.report, nil
	}
	if err := c.quota.take(c.now()); err != nil {
		return report{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	found, err := c.fetch(ctx, hash)
	if err != nil {
		if ctx.Err() != nil {
			err = ErrTimeout
		}
		return report{}, err
	}
	ttl := knownTTL
	if found.engines() == 0 {
		ttl = unknownTTL
	}
	c.cache.Add(hash, cached{report: found, expires: c.now().Add(ttl)})
	return found, nil
}

// fetch drops the errors of net/http, which quote the address.
func (c *Client) fetch(ctx context.Context, hash string) (report, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.files+hash, nil)
	if err != nil {
		return report{}, ErrUnreachable
	}
	request.Header.Set("X-Apikey", c.key)
	request.Header.Set("Accept", "application/json")
	answer, err := c.http.Do(request)
	if err != nil {
		return report{}, ErrUnreachable
	}
	defer answer.Body.Close()

	c.quota.observe(c.now(), answer)
	switch answer.StatusCode {
	case http.StatusOK:
		return readReport(answer.Body)
	case http.StatusNotFound:
		return report{}, nil
	case http.StatusUnauthorized, http.StatusForbidden:
		return report{}, ErrKey
	case http.StatusTooManyRequests:
		return report{}, ErrThrottled
	}
	return report{}, fmt.Errorf("%w (HTTP %d)", ErrAnswer, answer.StatusCode)
}
