package oidc

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

func TestAGrantIsReadFromItsFlag(t *testing.T) {
	for text, want := range map[string]Grant{
		"soc=analyst":                   {"soc", auth.Analyst, "default"},
		" Tier 2 = Senior_Analyst@Acme": {"Tier 2", auth.SeniorAnalyst, "Acme"},
		"cn=soc,ou=groups=viewer":       {"cn=soc,ou=groups", auth.Viewer, "default"},
		"soc@example.org=admin@acme":    {"soc@example.org", auth.Admin, "acme"},
		"soc":                           {},
		"=admin":                        {},
		"soc=owner":                     {},
		"soc=admin@":                    {},
	} {
		var got Grant
		if err := got.UnmarshalText([]byte(text)); got != want || (err == nil) != (want != Grant{}) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestGroupsAreReadInEachForm(t *testing.T) {
	for _, c := range []struct {
		claim, said string
		want        []string
		refused     bool
	}{
		{"groups", `{"groups": ["a", "b"]}`, []string{"a", "b"}, false},
		{"groups", `{"groups": "a"}`, []string{"a"}, false},
		{"groups", `{}`, nil, false},
		{"realm_access.roles", `{"realm_access": {"roles": ["a"]}}`, []string{"a"}, false},
		{"https://example.org/groups", `{"https://example.org/groups": ["a"]}`, []string{"a"}, false},
		{"groups", `{"groups": [{"name": "a"}]}`, nil, true},
		{"groups", `{"_claim_names": {"groups": "src1"}}`, nil, true},
	} {
		var said claims
		if err := json.Unmarshal([]byte(c.said), &said); err != nil {
			t.Fatal(err)
		}
		if got, err := said.groups(c.claim); !slices.Equal(got, c.want) || (err != nil) != c.refused {
			t.Errorf("%s gave %q, %v", c.said, got, err)
		}
	}
}

func TestOnlyOfferedScopesAreAskedFor(t *testing.T) {
	p := Provider{GroupsClaim: "roles"}
	if got := p.scopes([]string{"openid", "email", "roles", "phone"}); !slices.Equal(got, []string{"openid", "email", "roles"}) {
		t.Errorf("got %q", got)
	}
	if got := p.scopes(nil); !slices.Equal(got, []string{"openid", "profile", "email"}) {
		t.Errorf("without an offer, got %q", got)
	}
}

func TestPlainHTTPIsForThisMachineOnly(t *testing.T) {
	for text, allowed := range map[string]bool{
		"https://id.example.org/realms/a": true, "http://localhost:9000": true, "http://[::1]": true,
		"http://id.example.org": false, "http://localhost.example.org": false, "id.example.org": false, "https://": false,
	} {
		if _, err := ParseURL(text); (err == nil) != allowed {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestAProviderThatHangsFloodsOrFailsIsNotAvailable(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"hangs":  func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"floods": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, maxAnswerBytes+1)) },
		"fails":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
	} {
		server := httptest.NewServer(handler)
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		_, err := (&Provider{Issuer: server.URL}).Begin(ctx, "flow")
		if fault.KindOf(err) != fault.KindUnavailable || !strings.Contains(fault.Message(err), "not available") {
			t.Errorf("one that %s gave %v", name, err)
		}
		cancel()
		server.Close()
	}
}

func TestNestedGroupsOfTheUserinfoOutlastTheTokensOtherParts(t *testing.T) {
	const claim = "resource_access.custody.roles"
	token := claims{"name": "Ana", "resource_access": map[string]any{"account": "x"}}
	info := claims{"name": "Other", "resource_access": map[string]any{"custody": map[string]any{"roles": []any{"soc"}}}}
	whole := token.completedBy(info, claim)
	if groups, err := whole.groups(claim); err != nil || !slices.Equal(groups, []string{"soc"}) || whole["name"] != "Ana" {
		t.Errorf("%v has the groups %v, %v", whole, groups, err)
	}
}
