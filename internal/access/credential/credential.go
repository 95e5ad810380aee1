// Package credential is the format of personal tokens and service keys:
//
//	cst_<user id>_<256 random bits>
//	csk_<key id>_<256 random bits>
//
// Both parts are lower-case hex. The id names the stream that issued the credential, so it can be
// checked against the log alone. Only a digest is ever stored, and it is compared in constant time.
package credential

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"

	"github.com/google/uuid"
)

// Kind is a credential's prefix, by which people and secret scanners recognise it.
type Kind string

// The kinds of credential.
const (
	Token Kind = "cst"
	Key   Kind = "csk"
)

const secretBytes = 32

// Credential is what may be stored of a token or a key.
type Credential struct {
	// ID is the token's or the key's own id.
	ID string
	// Issuer is the id in the name of its stream: the user's for a token, its own for a key.
	Issuer string
	Digest string
}

// NewToken returns a personal token for a user, and the secret to show once.
func NewToken(userID uuid.UUID) (c Credential, secret string) { return generate(Token, userID) }

// NewKey returns a service key, and the secret to show once.
func NewKey(id uuid.UUID) (c Credential, secret string) { return generate(Key, id) }

func generate(kind Kind, issuer uuid.UUID) (Credential, string) {
	random := make([]byte, secretBytes)
	rand.Read(random)
	secret := string(kind) + "_" + hex.EncodeToString(issuer[:]) + "_" + hex.EncodeToString(random)
	return describe(kind, issuer, secret), secret
}

// Parse reads a secret that a caller sent. It says only that the form is right, not that it was ever issued.
func Parse(kind Kind, secret string) (Credential, bool) {
	rest, ok := strings.CutPrefix(secret, string(kind)+"_")
	id, random, _ := strings.Cut(rest, "_")
	issuer, err := uuid.Parse(id)
	if !ok || err != nil || len(random) != hex.EncodedLen(secretBytes) {
		return Credential{}, false
	}
	return describe(kind, issuer, secret), true
}

func describe(kind Kind, issuer uuid.UUID, secret string) Credential {
	c := Credential{ID: issuer.String(), Issuer: issuer.String(), Digest: digest(secret)}
	if kind == Token {
		// Deriving the id keeps the token short, and still finds its row in one look-up.
		c.ID = uuid.NewSHA1(issuer, []byte(c.Digest)).String()
	}
	return c
}

// Matches reports whether the stored digest is this credential's.
func (c Credential) Matches(stored string) bool { return Equal(c.Digest, stored) }

// Equal compares two secrets in a time that tells nothing of where they differ. The empty secret equals nothing.
func Equal(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1 && a != ""
}

func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
