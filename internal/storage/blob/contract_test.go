package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// subject is an empty store, with a way to damage a blob behind its back.
type subject struct {
	*Store
	overwrite func(hash string, data []byte) error
}

// keepsTheContract tests what every backend promises.
func keepsTheContract(t *testing.T, open func(*testing.T) subject) {
	for name, test := range map[string]func(*testing.T, subject){
		"what is put is got under its hash":           whatIsPutIsGotUnderItsSHA256,
		"a blob exists only once committed":           aBlobExistsOnlyOnceCommitted,
		"damage is found and mended by putting again": damageIsFoundAndMendedByPuttingAgain,
		"a compressed blob reads as it was written":   aCompressedBlobReadsAsItWasWritten,
		"damage to a compressed blob is found":        damageToACompressedBlobIsFound,
		"only a hash names a blob":                    onlyAHashNamesABlob,
		"reading stops with its context":              readingStopsWithItsContext,
		"equal secrets get different hashes":          equalSecretsGetDifferentHashes,
		"a blob is lent as a private file":            aBlobIsLentAsAPrivateFile,
		"a large blob takes little memory":            aLargeBlobTakesLittleMemory,
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			test(t, s)
			if left := must(os.ReadDir(s.spool)); len(left) != 0 {
				t.Errorf("left in the spool: %v", left)
			}
		})
	}
}

func whatIsPutIsGotUnderItsSHA256(t *testing.T, s subject) {
	for _, data := range [][]byte{{}, []byte("evidence"), bytes.Repeat([]byte{0, 0xff}, 3*bufferSize)} {
		hash := must(s.Put(t.Context(), data))
		if want := fmt.Sprintf("%x", sha256.Sum256(data)); hash != want {
			t.Errorf("hash %s, want %s", hash, want)
		}
		if !bytes.Equal(must(s.Get(t.Context(), hash)), data) {
			t.Errorf("%d bytes came back changed", len(data))
		}
	}
}

func aBlobExistsOnlyOnceCommitted(t *testing.T, s subject) {
	kept, dropped := must(s.Create(t.Context())), must(s.Create(t.Context()))
	must(kept.Write([]byte("kept")))
	must(dropped.Write([]byte("dropped")))
	if _, err := s.Get(t.Context(), kept.Sum()); !errors.Is(err, ErrNotFound) {
		t.Errorf("before Commit: %v", err)
	}

	hash := must(kept.Commit(t.Context()))
	kept.Discard()
	dropped.Discard()

	if got := must(s.Get(t.Context(), hash)); string(got) != "kept" || kept.Size() != 4 {
		t.Errorf("got %q, size %d", got, kept.Size())
	}
	if _, err := dropped.Commit(t.Context()); err == nil {
		t.Error("a discarded blob was committed")
	}
}

func damageIsFoundAndMendedByPuttingAgain(t *testing.T, s subject) {
	hash := must(s.Put(t.Context(), []byte("evidence")))
	if err := s.overwrite(hash, []byte("evi")); err != nil {
		t.Fatal(err)
	}
	if data, err := s.Get(t.Context(), hash); !errors.Is(err, ErrCorrupt) || data != nil {
		t.Errorf("got %q, %v", data, err)
	}
	must(s.Put(t.Context(), []byte("evidence")))
	if _, err := s.Get(t.Context(), hash); err != nil {
		t.Error(err)
	}
}

func aCompressedBlobReadsAsItWasWritten(t *testing.T, s subject) {
	for _, data := range [][]byte{{}, []byte("evidence"), bytes.Repeat([]byte("evidence\n"), window)} {
		w := must(s.CreateCompressed(t.Context()))
		must(w.Write(data))
		if early := must(io.ReadAll(must(w.Open()))); !bytes.Equal(early, data) {
			t.Errorf("%d bytes were read as %d before Commit", len(data), len(early))
		}
		if _, err := w.Write(data); err == nil {
			t.Error("a blob that has been read took more")
		}
		hash := must(w.Commit(t.Context()))
		if hash != fmt.Sprintf("%x", sha256.Sum256(data)) || !bytes.Equal(must(s.Get(t.Context(), hash)), data) {
			t.Errorf("%d bytes came back changed, under %s", len(data), hash)
		}
		stored := must(s.backend.open(t.Context(), hash+compressedSuffix))
		if size := must(io.Copy(io.Discard, stored)); size > int64(len(data)/100+32) {
			t.Errorf("%d bytes are stored as %d", len(data), size)
		}
		err := s.WithFile(t.Context(), hash, func(path string) error {
			if !bytes.Equal(must(os.ReadFile(path)), data) {
				t.Errorf("the file of %d bytes differs", len(data))
			}
			return stored.Close()
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func damageToACompressedBlobIsFound(t *testing.T, s subject) {
	w := must(s.CreateCompressed(t.Context()))
	must(w.Write([]byte("evidence")))
	hash := must(w.Commit(t.Context()))
	for _, damaged := range []string{"", "evidence", "\x28\xb5\x2f\xfd\x04"} {
		if err := s.overwrite(hash+compressedSuffix, []byte(damaged)); err != nil {
			t.Fatal(err)
		}
		if _, err := s.Get(t.Context(), hash); !errors.Is(err, ErrCorrupt) {
			t.Errorf("%q: %v", damaged, err)
		}
	}
}

func onlyAHashNamesABlob(t *testing.T, s subject) {
	for _, hash := range []string{"", "a", "../spool", "aa" + strings.Repeat("/.", 30) + "aa", strings.Repeat("0", 64)} {
		if _, err := s.Open(t.Context(), hash); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q: %v", hash, err)
		}
		if err := s.WithFile(t.Context(), hash, func(string) error { return nil }); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q as a file: %v", hash, err)
		}
	}
}

func readingStopsWithItsContext(t *testing.T, s subject) {
	ctx, cancel := context.WithCancel(t.Context())
	r := must(s.Open(ctx, must(s.Put(ctx, []byte("evidence")))))
	defer r.Close()
	cancel()
	if _, err := r.Read(make([]byte, 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func equalSecretsGetDifferentHashes(t *testing.T, s subject) {
	first, second := must(s.PutSecret(t.Context(), []byte("pin"))), must(s.PutSecret(t.Context(), []byte("pin")))
	if first == second {
		t.Error("the hash gives the secret away")
	}
	if got := must(s.GetSecret(t.Context(), first)); string(got) != "pin" {
		t.Errorf("got %q", got)
	}
	if _, err := s.GetSecret(t.Context(), must(s.Put(t.Context(), []byte("pin")))); !errors.Is(err, ErrCorrupt) {
		t.Errorf("a plain blob read as a secret: %v", err)
	}
}

func aBlobIsLentAsAPrivateFile(t *testing.T, s subject) {
	errUse := errors.New("the user's own error")
	err := s.WithFile(t.Context(), must(s.Put(t.Context(), []byte("evidence"))), func(path string) error {
		must(Open(s.Folder())) // another process starts, and sweeps
		if got, mode := must(os.ReadFile(path)), must(os.Stat(path)).Mode(); string(got) != "evidence" || mode != 0o600 {
			t.Errorf("got %q, mode %v", got, mode)
		}
		if !filepath.IsAbs(path) || !strings.HasPrefix(path, s.Folder()) {
			t.Errorf("%s is not under %s", path, s.Folder())
		}
		return errUse
	})
	if !errors.Is(err, errUse) {
		t.Errorf("got %v", err)
	}
}

func aLargeBlobTakesLittleMemory(t *testing.T, s subject) {
	const size = 24 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w := must(s.Create(t.Context()))
	must(io.CopyN(w, rand.NewChaCha8([32]byte{}), size))
	r := must(s.Open(t.Context(), must(w.Commit(t.Context()))))
	defer r.Close()
	read := must(io.Copy(io.Discard, r))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; read != size || allocated > size/8 {
		t.Errorf("read %d bytes, and allocated %d", read, allocated)
	}
}
