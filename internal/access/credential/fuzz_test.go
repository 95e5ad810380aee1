package credential_test

import (
	"cmp"
	"testing"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/access/credential"
)

func FuzzOnlyTheIssuedSecretMatches(f *testing.F) {
	issued, secret := credential.NewToken(uuid.New())
	f.Add(uint8(0), uint8(0), "")
	f.Add(uint8(0), uint8(3), "csk")
	f.Add(uint8(4), uint8(32), "urn:uuid:0b7a1c52-55f1-4f0e-9a57-3c1d7e20aa01")
	f.Add(uint8(100), uint8(1), "\x00")
	f.Fuzz(func(t *testing.T, at, drop uint8, insert string) {
		sent := secret[:min(int(at), len(secret))] + insert + secret[min(int(at)+int(drop), len(secret)):]
		token, isToken := credential.Parse(credential.Token, sent)
		key, isKey := credential.Parse(credential.Key, sent)
		if (isToken && isKey) || key.Matches(issued.Digest) || token.Matches(issued.Digest) != (sent == secret) {
			t.Errorf("%q is the token %+v and the key %+v", sent, token, key)
		}
		// These go into the names of streams.
		if c := cmp.Or(token, key); (isToken || isKey) && (uuid.Validate(c.ID) != nil || len(c.Issuer) != 36) {
			t.Errorf("%q gives %+v", sent, c)
		}
	})
}
