package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/commands/tenant"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/outbound"
)

type outboundFlags struct {
	Allow   []outbound.Allowance `name:"outbound-allow" placeholder:"RANGE[@TENANT]" help:"Let a tenant's sources, webhooks and SIEMs reach these addresses, though they are not public. Repeat it."`
	Timeout time.Duration        `name:"outbound-timeout" default:"10m" help:"Longest that one call to a source's server may take."`
}

func (f outboundFlags) validate() error {
	if f.Timeout < time.Second {
		return errors.New("--outbound-timeout must be 1s or more")
	}
	return nil
}

func (f outboundFlags) wire() *outbound.Client {
	config := outbound.Config{Timeout: f.Timeout, UserAgent: "Custody/" + version}
	for _, allowance := range f.Allow {
		allowance.Tenant = tenantID(cmp.Or(allowance.Tenant, auth.DefaultTenant))
		config.Allowed = append(config.Allowed, allowance)
	}
	return outbound.New(config)
}

// tenantID reads a tenant in a flag, which gives its id or its name.
func tenantID(idOrName string) string {
	if id, err := uuid.Parse(idOrName); err == nil {
		return id.String()
	}
	return tenant.ID(idOrName)
}
