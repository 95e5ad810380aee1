// Package signing makes and reads the Ed25519 key that signs a log's checkpoints.
// Keys are in the text form of golang.org/x/mod/sumdb/note, and carry the log's name.
package signing

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/note"
)

// Key is a log's signing key.
type Key struct {
	note.Signer
	// Verifier is the public half, which anyone may be given.
	Verifier string
}

// Generate returns the secret text of a new key, for a new log's name.
func Generate() (string, error) {
	secret, _, err := note.GenerateKey(rand.Reader, "custody/"+uuid.NewString())
	return secret, err
}

// Parse reads the secret text of a key.
func Parse(secret string) (Key, error) {
	signer, err := note.NewSigner(secret)
	if err != nil {
		return Key{}, fmt.Errorf("read the signing key: %w", err)
	}
	// note cannot derive the public half. The text is PRIVATE+KEY+name+hash+base64(algorithm, seed).
	fields := strings.SplitN(secret, "+", 5)
	material, err := base64.StdEncoding.DecodeString(fields[len(fields)-1])
	if err != nil || len(material) != 1+ed25519.SeedSize {
		return Key{}, errors.New("read the signing key: it is not an Ed25519 key")
	}
	public := ed25519.NewKeyFromSeed(material[1:]).Public().(ed25519.PublicKey)
	verifier, err := note.NewEd25519VerifierKey(signer.Name(), public)
	return Key{Signer: signer, Verifier: verifier}, err
}
