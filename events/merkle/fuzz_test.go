package merkle_test

import (
	"math/rand/v2"
	"testing"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events/merkle"
)

func FuzzCheckpoint(f *testing.F) {
	secret, public, _ := note.GenerateKey(rand.NewChaCha8([32]byte{}), "log")
	signer, _ := note.NewSigner(secret)
	key, _ := note.NewVerifier(public)
	only := tlog.Tree{N: 7, Hash: tlog.RecordHash(nil)}
	signed, _ := merkle.Sign(only, signer)
	for _, text := range []string{string(signed), "log\n7\n" + only.Hash.String() + "\n", "log\n-1\n\n", "other\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if tree, err := merkle.Open([]byte(text), key); err == nil && tree != only {
			t.Fatalf("%+v was never signed", tree)
		}
		// Whoever holds the key can sign any text.
		checkpoint, err := note.Sign(&note.Note{Text: text}, signer)
		if err != nil {
			return
		}
		tree, err := merkle.Open(checkpoint, key)
		if err != nil {
			return
		}
		canonical, _ := merkle.Sign(tree, signer)
		if again, err := merkle.Open(canonical, key); err != nil || again != tree || tree.N < 1 {
			t.Fatalf("%+v reads back as %+v, %v", tree, again, err)
		}
	})
}
