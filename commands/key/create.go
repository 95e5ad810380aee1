package key

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// Draft is a key as an admin asks for it. Unless it says otherwise, the key is
// an add-on of the admin's tenant, and reads up to TLP green.
type Draft struct {
	Name                     string
	Scopes                   []string
	Producer, MaxTLP, Tenant string
}

// Create issues a key, and returns the secret that is shown this once.
func (c *Commands) Create(ctx context.Context, by auth.Principal, draft Draft) (key Key, secret string, err error) {
	tenant, err := by.Managed(draft.Tenant)
	if err != nil {
		return Key{}, "", err
	}
	if err := c.tenants.RequireTenant(ctx, tenant); err != nil {
		return Key{}, "", err
	}
	issued, secret := credential.NewKey(commands.Remember(ctx, uuid.New()))
	key, err = c.keys.Decide(ctx, by.In(tenant), events.KeyStream(issued.ID), func(Key) ([]events.Event, error) {
		return draft.issue(issued)
	})
	return key, secret, err
}

func (d Draft) issue(issued credential.Credential) ([]events.Event, error) {
	name, err := auth.CleanName("name", d.Name)
	if err != nil {
		return nil, err
	}
	scopes, err := readScopes(d.Scopes)
	if err != nil {
		return nil, err
	}
	producer, err := input.Enum("producer", cmp.Or(d.Producer, string(auth.Addon)), auth.Addon, auth.AI, auth.Platform)
	if err != nil {
		return nil, err
	}
	ceiling, err := stix.ParseTLP("max_tlp", cmp.Or(d.MaxTLP, stix.Green.String()))
	if err != nil {
		return nil, err
	}
	return []events.Event{events.KeyCreated{
		KeyID: issued.ID, Name: name, Scopes: scopes, Producer: string(producer), MaxTLP: ceiling.String(), Digest: issued.Digest,
	}}, nil
}

func readScopes(typed []string) (scopes []string, err error) {
	if len(typed) == 0 {
		return nil, fault.Invalid("scopes must name at least one of intake, ingest, redteam, taxii, blocklist, logs, metrics")
	}
	for _, text := range typed {
		scope, err := input.Enum("each of scopes", text,
			auth.ScopeIntake, auth.ScopeIngest, auth.ScopeRedTeam, auth.ScopeTAXII, auth.ScopeBlocklist, auth.ScopeLogs, auth.ScopeMetrics)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(scopes, string(scope)) {
			scopes = append(scopes, string(scope))
		}
	}
	return scopes, nil
}
