// Package client calls Custody's public API. Uploads and downloads stream.
//
// Text that it returns is the server's, and is not yet safe to show on a terminal.
package client

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
)

// Client is one caller of one server. Without a Key, a Token or a login it is anonymous.
type Client struct {
	// URL is where the server is, such as http://127.0.0.1:8000.
	URL string
	// Key is a service key, and Token a personal token.
	Key, Token string
	// Transport, if set, takes the place of [http.DefaultTransport].
	Transport http.RoundTripper

	header http.Header
}

// With returns a client that also sends this header.
func (c Client) With(name, value string) Client {
	header := http.Header{}
	maps.Copy(header, c.header)
	header.Set(name, value)
	c.header = header
	return c
}

// Call sends a request as [Client.Open] does, and reads the answer's JSON unless into is nil.
func (c Client) Call(ctx context.Context, method, path string, body, into any) error {
	answer, err := c.Open(ctx, method, path, body)
	if err != nil {
		return err
	}
	return decode(answer, into)
}

// Open sends a request and leaves the answer's body to the caller. Any status but a success is a [*Refusal].
// A body of []byte or io.Reader is sent as it is, and any other but nil as JSON.
func (c Client) Open(ctx context.Context, method, path string, body any) (*http.Response, error) {
	marshal := func(v any) ([]byte, error) { return json.Marshal(v) }
	request, err := NewRequest(ctx, method, strings.TrimRight(c.URL, "/")+path, c.header, body, marshal)
	if err != nil {
		return nil, err
	}
	if c.Key != "" {
		request.Header.Set("X-API-Key", c.Key)
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	// The API never redirects, and to follow one would carry keys and passwords to another host.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	answer, err := (&http.Client{Transport: c.Transport, CheckRedirect: stay}).Do(request)
	if err != nil {
		return nil, err
	}
	if answer.StatusCode >= http.StatusMultipleChoices {
		defer answer.Body.Close()
		return nil, refusalOf(answer)
	}
	return answer, nil
}

// NewRequest makes a request with a copy of the header, and a body as [Client.Open] takes it. Marshal writes the JSON.
func NewRequest(
	ctx context.Context, method, url string, header http.Header, body any, marshal func(any) ([]byte, error),
) (*http.Request, error) {
	sent := http.Header{}
	maps.Copy(sent, header)
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case []byte:
		content = bytes.NewReader(body)
	case io.Reader:
		content = body
	default:
		text, err := marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(text)
		sent.Set("Content-Type", "application/json")
	}
	request, err := http.NewRequestWithContext(ctx, method, url, content)
	if err != nil {
		return nil, err
	}
	request.Header = sent
	return request, nil
}

func decode(answer *http.Response, into any) error {
	defer answer.Body.Close()
	if into == nil {
		_, err := io.Copy(io.Discard, answer.Body)
		return err
	}
	if err := json.UnmarshalRead(answer.Body, into); err != nil {
		return fmt.Errorf("the answer from %s is cut short, or is not Custody's: %w", answer.Request.URL.Redacted(), err)
	}
	return nil
}

// Refusal is an answer that is not a success.
type Refusal struct {
	Status int
	// Message is the server's sentence, or the name of the status if it gave none.
	Message string

	body []byte
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s (HTTP %d)", r.Message, r.Status) }

// refusalOf reads the error body of any of the APIs.
func refusalOf(answer *http.Response) *Refusal {
	body, _ := io.ReadAll(io.LimitReader(answer.Body, 1<<20)) // the status alone is still an answer
	var said struct {
		Error  string `json:"error"`
		Detail string `json:"detail"`
		Reason string `json:"rejection_reason"`
	}
	_ = json.Unmarshal(body, &said) // a proxy answers in HTML
	if said.Error != "" && said.Detail != "" {
		said.Error += ": " + said.Detail
	}
	if to := answer.Header.Get("Location"); to != "" && answer.StatusCode < http.StatusBadRequest {
		said.Error = "the answer is a redirect, which is not followed, to " + to
	}
	return &Refusal{
		Status: answer.StatusCode, Message: cmp.Or(said.Error, said.Detail, said.Reason, http.StatusText(answer.StatusCode)), body: body,
	}
}
