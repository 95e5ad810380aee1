package key

import (
	"reflect"
	"strings"
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/platform/fault"
)

func TestADraftIsReadAsPeopleTypeIt(t *testing.T) {
	for _, c := range []struct {
		draft Draft
		want  events.KeyCreated
	}{
		{
			Draft{Name: " feed ", Scopes: []string{"TAXII", " ingest", "taxii"}},
			events.KeyCreated{KeyID: "k", Name: "feed", Scopes: []string{"taxii", "ingest"}, Producer: "addon", MaxTLP: "green", Digest: "d"},
		},
		{
			Draft{Name: "bot", Scopes: []string{"ingest"}, Producer: "AI", MaxTLP: "TLP:AMBER"},
			events.KeyCreated{KeyID: "k", Name: "bot", Scopes: []string{"ingest"}, Producer: "ai", MaxTLP: "amber", Digest: "d"},
		},
	} {
		got, err := c.draft.issue(credential.Credential{ID: "k", Digest: "d"})
		if err != nil || !reflect.DeepEqual(got, []events.Event{c.want}) {
			t.Errorf("%+v gave %+v, %v", c.draft, got, err)
		}
	}
}

func TestABadDraftNamesItsField(t *testing.T) {
	for field, draft := range map[string]Draft{
		"name":           {Scopes: []string{"ingest"}},
		"scopes":         {Name: "feed"},
		"each of scopes": {Name: "feed", Scopes: []string{"ingest", "admin"}},
		"producer":       {Name: "feed", Scopes: []string{"ingest"}, Producer: "human"},
		"max_tlp":        {Name: "feed", Scopes: []string{"ingest"}, MaxTLP: "blue"},
	} {
		if _, err := draft.issue(credential.Credential{}); fault.KindOf(err) != fault.KindInvalid || !strings.HasPrefix(err.Error(), field) {
			t.Errorf("a bad %s gave %v", field, err)
		}
	}
}

func TestOnlyItsAdminsRevokeAKeyAndOnlyOnce(t *testing.T) {
	admin, revoked := auth.Principal{Role: auth.Admin, Tenant: "acme"}, events.KeyRevoked{KeyID: "k"}
	key := Key{}.Evolve(events.Recorded{Envelope: events.Envelope{Tenant: "acme"}, Event: events.KeyCreated{KeyID: "k"}})
	for _, by := range []auth.Principal{admin, admin.In(auth.DefaultTenant)} {
		if got, err := key.Revoke(by); err != nil || len(got) != 1 || got[0] != revoked {
			t.Errorf("an admin of %s got %v, %v", by.Tenant, got, err)
		}
	}
	if _, err := key.Revoke(admin.In("globex")); fault.KindOf(err) != fault.KindNotFound {
		t.Errorf("another tenant's admin got %v", err)
	}
	if _, err := key.Evolve(events.Recorded{Event: revoked}).Revoke(admin); fault.KindOf(err) != fault.KindNotFound {
		t.Errorf("revoking again gave %v", err)
	}
}
