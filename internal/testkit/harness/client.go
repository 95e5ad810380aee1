package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"

	"github.com/custody/custody/internal/cli/client"
)

// Client sends requests with a fixed set of headers. It is a value: each With returns another.
// It follows its server from one run to the next.
type Client struct {
	server *Server
	header http.Header
}

// Client returns a client with no credential.
func (s *Server) Client() Client { return Client{server: s, header: http.Header{}} }

// At returns the same caller, talking to another server.
func (c Client) At(server *Server) Client { return Client{server: server, header: c.header} }

// With sets a header. An empty value removes it.
func (c Client) With(name, value string) Client {
	c.header = maps.Clone(c.header)
	if value == "" {
		c.header.Del(name)
	} else {
		c.header.Set(name, value)
	}
	return c
}

// WithKey sends a service key.
func (c Client) WithKey(key string) Client { return c.With("X-API-Key", key) }

// WithToken sends a personal token.
func (c Client) WithToken(token string) Client { return c.With("Authorization", "Bearer "+token) }

// Login returns a client that sends the login's cookie and its CSRF token.
func (c Client) Login(ctx context.Context, username, password string) (Client, error) {
	answer, err := c.Do(ctx, http.MethodPost, "/api/auth/login", map[string]string{"username": username, "password": password})
	if err != nil {
		return Client{}, err
	}
	return c.WithLogin(answer)
}

// WithLogin takes the cookie and the CSRF token from the answer to a login.
// The cookie is Secure, so a cookie jar would not send it over plain HTTP.
func (c Client) WithLogin(answer Response) (Client, error) {
	var login struct {
		CSRFToken string `json:"csrf_token"`
	}
	if err := answer.Decode(http.StatusOK, &login); err != nil {
		return Client{}, err
	}
	cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
	if err != nil {
		return Client{}, fmt.Errorf("the login set no cookie: %w", err)
	}
	return c.With("Cookie", cookie.Name+"="+cookie.Value).With("X-CSRF-Token", login.CSRFToken), nil
}

// Open sends a request and leaves the answer's body to the caller.
// A body of []byte or io.Reader is sent as it is, and any other but nil as JSON.
func (c Client) Open(ctx context.Context, method, path string, body any) (*http.Response, error) {
	// Unlike the command line's encoder, this one sends a nil list as null, and a [json.Number] as a number.
	request, err := client.NewRequest(ctx, method, c.server.URL()+path, c.header, body, json.Marshal)
	if err != nil {
		return nil, err
	}
	return (&http.Client{Transport: c.server.Transport}).Do(request)
}

// Do is Open, with the answer read whole. Any status is an answer, not an error.
func (c Client) Do(ctx context.Context, method, path string, body any) (Response, error) {
	answer, err := c.Open(ctx, method, path, body)
	if err != nil {
		return Response{}, err
	}
	defer answer.Body.Close()
	content, err := io.ReadAll(answer.Body)
	return Response{Request: method + " " + path, Status: answer.StatusCode, Header: answer.Header, Body: content}, err
}

// Call is Do, then [Response.Decode].
func (c Client) Call(ctx context.Context, method, path string, body any, status int, into any) error {
	answer, err := c.Do(ctx, method, path, body)
	if err != nil {
		return err
	}
	return answer.Decode(status, into)
}

// Response is an answer, read whole.
type Response struct {
	// Request is the method and path that were asked for.
	Request string
	Status  int
	Header  http.Header
	Body    []byte
}

// Decode fails unless the answer has this status, and reads its JSON unless into is nil.
// An untyped number becomes a [json.Number], so that it keeps every digit.
func (r Response) Decode(status int, into any) error {
	if r.Status != status {
		return fmt.Errorf("want %d, but %s", status, r)
	}
	if into == nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(r.Body))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", r, err)
	}
	return nil
}

func (r Response) String() string {
	return fmt.Sprintf("%s answered %d %.600s", r.Request, r.Status, bytes.TrimSpace(r.Body))
}
