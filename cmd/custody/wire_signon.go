package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/custody/custody/http/access"
	"github.com/custody/custody/internal/access/oidc"
)

type signOnFlags struct {
	Issuer      string       `name:"oidc-issuer" placeholder:"URL" help:"The OpenID provider, exactly as it names itself."`
	ClientID    string       `name:"oidc-client-id" placeholder:"ID" help:"Custody's id there. Its secret is read from CUSTODY_OIDC_CLIENT_SECRET."`
	PublicURL   string       `name:"public-url" placeholder:"URL" help:"The address at which browsers reach this server."`
	Grants      []oidc.Grant `name:"oidc-role" placeholder:"GROUP=ROLE[@TENANT]" help:"The role of a group's members. Repeat it; the first match wins."`
	GroupsClaim string       `name:"oidc-groups-claim" default:"groups" help:"The claim that lists a person's groups."`
}

// validate asks nothing of the provider, which may be down.
func (f signOnFlags) validate() error {
	switch {
	case f.Issuer == "" && f.ClientID == "" && len(f.Grants) == 0:
		return nil
	case f.Issuer == "":
		return errors.New("--oidc-client-id and --oidc-role need --oidc-issuer")
	case f.ClientID == "":
		return errors.New("--oidc-issuer needs --oidc-client-id")
	case f.PublicURL == "":
		return errors.New("--oidc-issuer needs --public-url, to which the provider sends browsers back")
	case len(f.Grants) == 0:
		return errors.New("--oidc-issuer needs at least one --oidc-role, or nobody could sign on")
	case f.GroupsClaim == "":
		return errors.New("--oidc-groups-claim must not be empty")
	}
	if _, err := oidc.ParseURL(f.Issuer); err != nil {
		return fmt.Errorf("--oidc-issuer: %w", err)
	}
	public, err := oidc.ParseURL(f.PublicURL)
	if err != nil {
		return fmt.Errorf("--public-url: %w", err)
	}
	if !strings.EqualFold(f.origin(), public.Scheme+"://"+public.Host) {
		return errors.New("--public-url must be only a scheme and a host, such as https://custody.example.org")
	}
	return nil
}

func (f signOnFlags) origin() string { return strings.TrimSuffix(f.PublicURL, "/") }

// wire returns nil where there is no single sign-on.
func (f signOnFlags) wire(logger *slog.Logger) *access.SignOn {
	if f.Issuer == "" {
		return nil
	}
	signOn := &access.SignOn{PublicURL: f.origin(), Logger: logger, Provider: &oidc.Provider{
		Issuer: f.Issuer, ClientID: f.ClientID, ClientSecret: strings.TrimSpace(os.Getenv("CUSTODY_OIDC_CLIENT_SECRET")),
		RedirectURL: f.origin() + "/api/auth/oidc/callback", GroupsClaim: f.GroupsClaim,
	}}
	for _, grant := range f.Grants {
		grant.Tenant = tenantID(grant.Tenant)
		signOn.Grants = append(signOn.Grants, grant)
	}
	return signOn
}
