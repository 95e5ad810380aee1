package oidc

import (
	"context"
	"errors"
	"slices"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/custody/custody/internal/platform/fault"
)

// maxSubjectBytes is the bound that OpenID Connect sets.
const maxSubjectBytes = 255

// Answer is what the browser brings back from the provider.
type Answer struct{ Code, Issuer, Error string }

// Identity is a person for whom the provider vouches. Issuer and Subject say who it is.
type Identity struct {
	Issuer, Subject string
	// Names are what the person might be called, best first. They prove nothing.
	Names  []string
	Groups []string
}

// Finish redeems an answer whose state is the flow's.
func (p *Provider) Finish(ctx context.Context, flow Flow, answer Answer) (Identity, error) {
	switch {
	case answer.Issuer != "" && answer.Issuer != p.Issuer:
		return Identity{}, fault.Unauthenticated("the answer comes from another issuer than --oidc-issuer")
	case answer.Error != "":
		return Identity{}, fault.Unauthenticated("the sign-on provider refused the login: %.60q", answer.Error)
	case answer.Code == "":
		return Identity{}, fault.Unauthenticated("the sign-on provider's answer has no code")
	}
	ctx, talk := newConversation(ctx)
	defer talk.end()
	who, err := p.redeem(ctx, flow, answer.Code)
	if err != nil {
		return Identity{}, talk.explain(err)
	}
	return who, nil
}

func (p *Provider) redeem(ctx context.Context, flow Flow, code string) (Identity, error) {
	found, client, err := p.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(flow.verifier()))
	if err != nil {
		return Identity{}, refusedExchange(err)
	}
	token, said, err := p.verify(ctx, found, flow, tokens)
	if err != nil {
		return Identity{}, err
	}
	incomplete := said.at(p.GroupsClaim) == nil || len(said.names()) == 0
	if incomplete && found.UserInfoEndpoint() != "" {
		more, err := userInfo(ctx, found, tokens, token.Subject)
		if err != nil {
			return Identity{}, err
		}
		said = said.completedBy(more, p.GroupsClaim)
	}
	groups, err := said.groups(p.GroupsClaim)
	return Identity{Issuer: p.Issuer, Subject: token.Subject, Names: said.names(), Groups: groups}, err
}

func refusedExchange(err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case ok && refusal.ErrorCode == "invalid_grant":
		return fault.Unauthenticated("the sign-on provider refused the code, which is wrong, used or expired; sign on again")
	case ok && refusal.ErrorCode == "invalid_client":
		return fault.Unavailable(err, "the sign-on provider refused --oidc-client-id or CUSTODY_OIDC_CLIENT_SECRET")
	}
	return fault.Unavailable(err, "the sign-on provider gave no token for the code; the server's log has its answer")
}

// verify has the library check the signature, and checks each claim itself, so that a refusal names its cause.
func (p *Provider) verify(
	ctx context.Context, found *gooidc.Provider, flow Flow, tokens *oauth2.Token,
) (*gooidc.IDToken, claims, error) {
	raw, _ := tokens.Extra("id_token").(string)
	signature := found.Verifier(&gooidc.Config{SkipIssuerCheck: true, SkipClientIDCheck: true, SkipExpiryCheck: true})
	token, err := signature.Verify(ctx, raw)
	var said claims
	if err == nil {
		err = token.Claims(&said)
	}
	flaw := "is missing, malformed or without the provider's signature"
	if err == nil {
		flaw = p.flaw(token, said, flow, time.Now())
	}
	if flaw != "" {
		return nil, nil, fault.Unauthenticated("the ID token %s", flaw)
	}
	return token, said, nil
}

// flaw says why a well-signed token must not be believed, or is empty.
func (p *Provider) flaw(token *gooidc.IDToken, said claims, flow Flow, now time.Time) string {
	const clockSkew = 5 * time.Minute
	party, hasParty := said["azp"]
	notBefore, _ := said["nbf"].(float64)
	switch {
	case token.Issuer != p.Issuer:
		return "comes from another issuer than --oidc-issuer"
	case !slices.Contains(token.Audience, p.ClientID):
		return "is for another audience than --oidc-client-id"
	case (hasParty || len(token.Audience) > 1) && party != p.ClientID:
		return "does not name --oidc-client-id as the party of its audience that it was issued to (azp)"
	case token.Nonce != flow.nonce():
		return "has the nonce of another sign-on"
	case !now.Before(token.Expiry):
		return "has expired; check the clocks of the server and the provider"
	case notBefore > float64(now.Add(clockSkew).Unix()):
		return "is not valid yet; check the clocks of the server and the provider"
	case token.Subject == "" || len(token.Subject) > maxSubjectBytes:
		return "has no subject of 1 to 255 bytes"
	}
	return ""
}

// userInfo asks for the claims that the ID token lacks. A failure is never taken for "no groups", which locks a user out.
func userInfo(ctx context.Context, found *gooidc.Provider, tokens *oauth2.Token, subject string) (more claims, err error) {
	info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err == nil {
		err = info.Claims(&more)
	}
	if err != nil {
		return nil, fault.Unavailable(err, "the sign-on provider did not give the userinfo; the server's log has its answer")
	}
	if info.Subject != subject {
		return nil, fault.Unauthenticated("the provider's userinfo is about another subject than the ID token")
	}
	return more, nil
}
