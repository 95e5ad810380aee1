package credential_test

import (
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/access/credential"
)

func TestATokenNamesItsUser(t *testing.T) {
	user := uuid.New()
	issued, secret := credential.NewToken(user)
	if parsed, ok := credential.Parse(credential.Token, secret); !ok || parsed != issued || parsed.Issuer != user.String() {
		t.Errorf("parsed %+v, %t; issued %+v", parsed, ok, issued)
	}
	if second, _ := credential.NewToken(user); second.ID == issued.ID || second.Matches(issued.Digest) {
		t.Error("two tokens of one user are alike")
	}
}

func TestAKeyMatchesOnlyItsOwnDigest(t *testing.T) {
	issued, secret := credential.NewKey(uuid.New())
	if parsed, ok := credential.Parse(credential.Key, secret); !ok || parsed.Issuer != issued.ID || !parsed.Matches(issued.Digest) {
		t.Errorf("parsed %+v, %t; issued %+v", parsed, ok, issued)
	}
	other, ok := credential.Parse(credential.Key, secret[:len(secret)-64]+strings.Repeat("0", 64))
	if !ok || other.ID != issued.ID || other.Matches(issued.Digest) {
		t.Errorf("the right id with another secret gave %+v, %t", other, ok)
	}
}

func TestParseRefusesOtherForms(t *testing.T) {
	_, key := credential.NewKey(uuid.New())
	_, token := credential.NewToken(uuid.New())
	for _, secret := range []string{"", "csk_", token, key[4:], key[:len(key)-1], key + "0", "csk_x" + key[5:]} {
		if _, ok := credential.Parse(credential.Key, secret); ok {
			t.Errorf("%q was read as a key", secret)
		}
	}
}

func TestTheEmptySecretEqualsNothing(t *testing.T) {
	if credential.Equal("", "") || credential.Equal("a", "") || !credential.Equal("a", "a") {
		t.Error("only equal secrets that are not empty may match")
	}
}
