package merkle_test

import (
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events/merkle"
)

func spoolOf(t *testing.T, leaves int) *merkle.Spool {
	t.Helper()
	spool, err := merkle.NewSpool()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { spool.Close() })
	for i := range leaves {
		if err := spool.Add([]byte(strconv.Itoa(i))); err != nil {
			t.Fatal(err)
		}
	}
	return spool
}

func TestEveryPrefixHasTheRootOfTheReferenceTree(t *testing.T) {
	const leaves = 1300
	var stored []tlog.Hash
	reference := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	spool := spoolOf(t, leaves)
	for i := range int64(leaves) {
		added, _ := tlog.StoredHashes(i, []byte(strconv.FormatInt(i, 10)), reference)
		stored = append(stored, added...)
		want, _ := tlog.TreeHash(i+1, reference)
		if got, err := spool.Tree(i + 1); err != nil || got.Hash != want {
			t.Fatalf("size %d: %v, %v", i+1, got, err)
		}
	}
}

func TestASealHoldsOnlyForItsEventsAndItsKey(t *testing.T) {
	keys := func() (note.Signer, note.Verifier) {
		secret, public, _ := note.GenerateKey(rand.Reader, "custody/test")
		signer, _ := note.NewSigner(secret)
		verifier, _ := note.NewVerifier(public)
		return signer, verifier
	}
	signer, key := keys()
	_, other := keys()
	spool := spoolOf(t, 10)
	tree, _ := spool.Tree(7)
	good, _ := merkle.Sign(tree, signer)
	wrongRoot, _ := merkle.Sign(tlog.Tree{N: 8, Hash: tree.Hash}, signer)

	if sealed, err := merkle.CheckSeal(11, string(good), key, 3, spool.Tree); sealed != 7 || err != nil {
		t.Errorf("a true seal: %d, %v", sealed, err)
	}
	for want, check := range map[string]func() (int64, error){
		"events 4 to 8":          func() (int64, error) { return merkle.CheckSeal(11, string(wrongRoot), key, 3, spool.Tree) },
		"events 4 to 7":          func() (int64, error) { return merkle.CheckSeal(7, string(good), key, 3, spool.Tree) },
		"not signed by this key": func() (int64, error) { return merkle.CheckSeal(11, string(good), other, 3, spool.Tree) },
		"signature is wrong": func() (int64, error) {
			return merkle.CheckSeal(11, strings.Replace(string(good), "\n7\n", "\n6\n", 1), key, 3, spool.Tree)
		},
	} {
		_, err := check()
		if _, broken := errors.AsType[*merkle.BrokenSealError](err); !broken || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
