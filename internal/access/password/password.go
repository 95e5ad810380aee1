// Package password hashes and checks passwords with argon2id.
//
// Only a few hashes run at once, so a flood of logins queues instead of filling memory.
// A hash names its own cost, so the cost can rise without locking anyone out.
package password

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

const (
	memoryKiB = 19 * 1024
	passes    = 2
	lanes     = 1
	saltBytes = 16
	keyBytes  = 32

	maxAtOnce = 4
	// costFormat starts a hash in the PHC string format; the salt and the key follow.
	costFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$%s"
)

var errMalformed = errors.New("the stored password hash is not argon2id in the PHC string format")

// Hasher bounds the hashes that run at once. It is safe for concurrent use.
type Hasher struct{ slots chan struct{} }

// NewHasher returns a hasher that leaves half of the cores to other work.
func NewHasher() *Hasher {
	return &Hasher{slots: make(chan struct{}, min(max(runtime.GOMAXPROCS(0)/2, 1), maxAtOnce))}
}

// parameters is all that goes into a key besides the password.
type parameters struct {
	memoryKiB, passes uint32
	lanes             uint8
	salt              []byte
}

// Hash returns the password's hash under a new salt.
func (h *Hasher) Hash(ctx context.Context, password string) (string, error) {
	r := parameters{memoryKiB: memoryKiB, passes: passes, lanes: lanes, salt: make([]byte, saltBytes)}
	rand.Read(r.salt)
	key, err := h.derive(ctx, password, r)
	if err != nil {
		return "", err
	}
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(costFormat, r.memoryKiB, r.passes, r.lanes, encode(r.salt)+"$"+encode(key)), nil
}

// Matches reports whether the hash was made from the password. The empty hash matches
// nothing but takes as long as any other, so that time does not tell which users exist.
func (h *Hasher) Matches(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := h.Hash(ctx, password)
		return false, err
	}
	r, want, err := parse(hash)
	if err != nil {
		return false, err
	}
	got, err := h.derive(ctx, password, r)
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1, err
}

func (h *Hasher) derive(ctx context.Context, password string, r parameters) ([]byte, error) {
	select {
	case h.slots <- struct{}{}:
		defer func() { <-h.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards differ in how they compose an accent.
	return argon2.IDKey([]byte(norm.NFC.String(password)), r.salt, r.passes, r.memoryKiB, r.lanes, keyBytes), nil
}

func parse(hash string) (r parameters, key []byte, err error) {
	var rest string
	if _, err := fmt.Sscanf(hash, costFormat, &r.memoryKiB, &r.passes, &r.lanes, &rest); err != nil {
		return r, nil, errMalformed
	}
	salt, encodedKey, _ := strings.Cut(rest, "$")
	r.salt, err = base64.RawStdEncoding.DecodeString(salt)
	key, keyErr := base64.RawStdEncoding.DecodeString(encodedKey)
	if err != nil || keyErr != nil || len(key) != keyBytes || r.passes == 0 || r.lanes == 0 {
		return r, nil, errMalformed
	}
	return r, key, nil
}
