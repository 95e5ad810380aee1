package password

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestOnlyThePasswordMatches(t *testing.T) {
	h := NewHasher()
	hash, err := h.Hash(t.Context(), "caf\u00e9 au lait")
	if err != nil || !strings.HasPrefix(hash, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Fatalf("hash %q, %v", hash, err)
	}
	for typed, want := range map[string]bool{
		"caf\u00e9 au lait": true, "cafe\u0301 au lait": true, "Caf\u00e9 au lait": false, "caf\u00e9 au lait ": false, "": false,
	} {
		if got, err := h.Matches(t.Context(), typed, hash); got != want || err != nil {
			t.Errorf("Matches(%q) = %t, %v", typed, got, err)
		}
	}
	if again, _ := h.Hash(t.Context(), "caf\u00e9 au lait"); again == hash {
		t.Error("two hashes share a salt")
	}
}

func TestTheEmptyHashMatchesNothing(t *testing.T) {
	if got, err := NewHasher().Matches(t.Context(), "", ""); got || err != nil {
		t.Errorf("got %t, %v", got, err)
	}
}

func TestADamagedHashIsAnError(t *testing.T) {
	for _, hash := range []string{
		"plain", "$argon2id$v=19$m=8,t=1,p=1$c2FsdA$", "$argon2id$v=19$m=8,t=0,p=1$c2FsdA$" + strings.Repeat("A", 43),
	} {
		if got, err := NewHasher().Matches(t.Context(), "", hash); got || !errors.Is(err, errMalformed) {
			t.Errorf("%q gave %t, %v", hash, got, err)
		}
	}
}

func TestEvenAnUnknownUserWaitsForASlot(t *testing.T) {
	h := NewHasher()
	for range cap(h.slots) {
		h.slots <- struct{}{}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := h.Matches(ctx, "anything", ""); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the deadline", err)
	}
}
