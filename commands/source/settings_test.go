package source

import (
	"strings"
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

func to[T any](value T) Field[T] { return Field[T]{Set: true, Value: &value} }

const address = "https://feed.example/list.txt"

func TestSettingsAreReadAsPeopleTypeThem(t *testing.T) {
	got, err := Draft(auth.Principal{}, " CSV ", Edit{
		Name: to(" Parked "), URL: to(" " + address + "\n"), TLP: to("TLP:Amber"), Reliability: to("b"), Column: to(" domain "),
	})
	want := events.SourceSettings{
		Name: "Parked", URL: address, TLP: "amber", Reliability: "B", Column: "domain", IntervalMinutes: 60, Enabled: true,
	}
	if err != nil || got.Kind != events.SourceCSV || got.SourceSettings != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for _, c := range []struct {
		says string
		edit Edit
	}{
		{"name", Edit{Name: to(" ")}},
		{"name", Edit{Name: Field[string]{Set: true}}},
		{"url is required", Edit{URL: to("")}},
		{"url must begin", Edit{URL: to("feed.example/list.txt")}},
		{"url must begin", Edit{URL: to("ftp://feed.example/list.txt")}},
		{"url must not hold", Edit{URL: to("https://ana:swordfish@feed.example/")}},
		{"url", Edit{URL: to(address + strings.Repeat("x", 2048))}},
		{"tlp", Edit{TLP: to("blue")}},
		{"reliability", Edit{Reliability: to("G")}},
		{"column", Edit{Column: to("domain")}},
		{"interval_minutes", Edit{IntervalMinutes: to(0)}},
		{"expire_after_days", Edit{ExpireAfterDays: to(maxExpiry + 1)}},
		{"credential must be either", Edit{Credential: to(Credential{})}},
		{"credential must be either", Edit{Credential: to(Credential{Header: "Key", Password: "swordfish"})}},
		{"credential.header", Edit{Credential: to(Credential{Header: "Auth Key", Value: "swordfish"})}},
		{"credential.value", Edit{Credential: to(Credential{Header: "Key", Value: "sword\nfish"})}},
		{"credential.username", Edit{Credential: to(Credential{Username: "ana:swordfish"})}},
	} {
		_, err := c.edit.apply(events.SourceList, events.SourceSettings{Name: "Parked", URL: address}, "")
		if fault.KindOf(err) != fault.KindInvalid || !strings.HasPrefix(err.Error(), c.says) || strings.Contains(err.Error(), "fish") {
			t.Errorf("want a refusal that begins %q and quotes no secret, got %v", c.says, err)
		}
	}
}

func TestACredentialStaysWithItsOrigin(t *testing.T) {
	was := events.SourceSettings{Name: "Parked", URL: address, Credential: "old"}
	for name, c := range map[string]struct {
		edit         Edit
		secret, want string
	}{
		"another path":        {Edit{URL: to("https://FEED.example/other.txt")}, "", "old"},
		"another host":        {Edit{URL: to("https://other.example/list.txt")}, "", ""},
		"another port":        {Edit{URL: to("https://feed.example:8443/list.txt")}, "", ""},
		"no longer encrypted": {Edit{URL: to("http://feed.example/list.txt")}, "", ""},
		"cleared":             {Edit{Credential: Field[Credential]{Set: true}}, "", ""},
		"moved with its own":  {Edit{URL: to("https://other.example/"), Credential: to(Credential{Username: "ana"})}, "new", "new"},
	} {
		if got, err := c.edit.apply(events.SourceList, was, c.secret); err != nil || got.Credential != c.want {
			t.Errorf("%s: got %q, %v", name, got.Credential, err)
		}
	}
}
