// Package oidc asks an OpenID provider who a person is, by the code flow with PKCE, state and nonce.
//
// It keeps nothing between two calls, not even the provider's description or keys. So any process can finish
// what another began, a changed key holds at once, and a provider that is down matters only to those who sign on.
package oidc

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"slices"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/custody/custody/internal/platform/fault"
)

// Provider is an OpenID provider, and Custody's registration with it.
type Provider struct {
	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	RedirectURL  string
	GroupsClaim  string
}

// Flow is the secret of one sign-on, which only the browser that began it holds.
// State, nonce and verifier are derived from it, and none of them gives away another.
type Flow string

func (f Flow) derive(purpose string) string {
	sum := sha256.Sum256([]byte(purpose + ":" + string(f)))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

func (f Flow) state() string    { return f.derive("state") }
func (f Flow) nonce() string    { return f.derive("nonce") }
func (f Flow) verifier() string { return f.derive("verifier") }

// HasState reports whether an answer with this state belongs to the flow.
func (f Flow) HasState(state string) bool {
	return f != "" && subtle.ConstantTimeCompare([]byte(state), []byte(f.state())) == 1
}

// Begin returns the address at the provider to which the browser is sent.
func (p *Provider) Begin(ctx context.Context, flow Flow) (string, error) {
	ctx, talk := newConversation(ctx)
	defer talk.end()
	_, client, err := p.discover(ctx)
	if err != nil {
		return "", talk.explain(err)
	}
	return client.AuthCodeURL(flow.state(), gooidc.Nonce(flow.nonce()), oauth2.S256ChallengeOption(flow.verifier())), nil
}

func (p *Provider) discover(ctx context.Context) (*gooidc.Provider, *oauth2.Config, error) {
	found, err := gooidc.NewProvider(ctx, p.Issuer)
	if mismatch, ok := errors.AsType[*gooidc.IssuerMismatchError](err); ok {
		return nil, nil, fault.Unavailable(nil,
			"the sign-on provider calls itself %.200q, so --oidc-issuer must be exactly that", mismatch.Discovered)
	}
	var offers struct {
		Scopes      []string `json:"scopes_supported"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	if err == nil {
		err = found.Claims(&offers)
	}
	if err != nil {
		return nil, nil, fault.Unavailable(err, "no OpenID provider describes itself at --oidc-issuer")
	}
	client := &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, RedirectURL: p.RedirectURL,
		Endpoint: found.Endpoint(), Scopes: p.scopes(offers.Scopes),
	}
	for _, endpoint := range []string{client.Endpoint.AuthURL, client.Endpoint.TokenURL} {
		if _, err := ParseURL(endpoint); err != nil {
			return nil, nil, fault.Unavailable(err, "the sign-on provider names an endpoint that is not HTTPS")
		}
	}
	// Left to guess, the library would send a refused code a second time.
	client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	if p.ClientSecret != "" && (len(offers.AuthMethods) == 0 || slices.Contains(offers.AuthMethods, "client_secret_basic")) {
		client.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	return found, client, nil
}

// scopes asks for groups only where that is offered, since some providers refuse a scope that they do not know.
func (p *Provider) scopes(offered []string) []string {
	scopes := []string{gooidc.ScopeOpenID}
	for _, scope := range []string{"profile", "email", "groups", p.GroupsClaim} {
		assumed := len(offered) == 0 && (scope == "profile" || scope == "email")
		if (assumed || slices.Contains(offered, scope)) && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}
