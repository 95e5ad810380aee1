package merkle

import (
	"errors"
	"fmt"
	"strings"
	"time"

	cosignature "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
)

// ParseWitnessKey returns the verifier of a witness's C2SP cosignatures.
func ParseWitnessKey(key string) (note.Verifier, error) {
	verifier, err := cosignature.NewVerifierForCosignatureV1(key)
	if err != nil {
		return nil, errors.New("it is not a witness's verifier key, which is NAME+ID+BASE64")
	}
	// A key of the plain Ed25519 type has another id than its cosignatures, and is checked as what it is.
	_, notPlain := note.NewVerifier(key)
	if notPlain != nil && !strings.HasPrefix(key, fmt.Sprintf("%s+%08x+", verifier.Name(), verifier.KeyHash())) {
		return nil, errors.New("its id does not fit its name and its key, so one of the three is mistyped")
	}
	return verifier, nil
}

// Cosignature returns a witness's signature line in a checkpoint, and the time in it. Without one it is [ErrOtherKey].
func Cosignature(checkpoint []byte, witness note.Verifier) (line string, at time.Time, err error) {
	signed, err := openNote(checkpoint, witness)
	if err != nil {
		return "", at, err
	}
	signature := signed.Sigs[0]
	at, err = cosignature.CoSigV1Timestamp(signature)
	return fmt.Sprintf("— %s %s\n", signature.Name, signature.Base64), at.UTC(), err
}
