package user

import (
	"testing"

	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/internal/testkit/golden"
)

func TestAStoredCredentialStillAdmitsItsPassword(t *testing.T) {
	blobs, err := blob.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	credential, err := blobs.Put(t.Context(), golden.File(t, "credential"))
	if err != nil {
		t.Fatal(err)
	}
	c := New(nil, blobs, nil, Policy{})
	for typed, want := range map[string]bool{"caf\u00e9 au lait": true, "cafe\u0301 au lait": true, "cafe au lait": false} {
		if got, err := c.verify(t.Context(), User{ID: "ada", Credential: credential}, typed); got != want || err != nil {
			t.Errorf("%q: got %t, %v", typed, got, err)
		}
	}
}
