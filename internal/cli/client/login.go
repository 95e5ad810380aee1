package client

import (
	"context"
	"errors"
	"net/http"
)

// Login returns a client that acts as this user, and sends no key or token.
func (c Client) Login(ctx context.Context, username, password string) (Client, error) {
	c = Client{URL: c.URL, Transport: c.Transport}
	answer, err := c.Open(ctx, http.MethodPost, "/api/auth/login", map[string]string{"username": username, "password": password})
	if err != nil {
		return Client{}, err
	}
	var login struct {
		CSRFToken string `json:"csrf_token"`
	}
	if err := decode(answer, &login); err != nil {
		return Client{}, err
	}
	// The cookie is Secure, so a cookie jar would not send it over plain HTTP.
	for _, cookie := range answer.Cookies() {
		if cookie.Name == "session" {
			return c.With("Cookie", cookie.Name+"="+cookie.Value).With("X-CSRF-Token", login.CSRFToken), nil
		}
	}
	return Client{}, errors.New("the login set no cookie")
}

// Logout ends the login.
func (c Client) Logout(ctx context.Context) error {
	return c.Call(ctx, http.MethodPost, "/api/auth/logout", nil, nil)
}
