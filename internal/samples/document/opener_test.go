package document

import (
	"archive/zip"
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/platform/isolate"
	"github.com/custody/custody/internal/testkit/corpus"
)

// TestMain gives the child the faults of a parser, which a request's first password names.
func TestMain(m *testing.M) {
	faulty := func(asked isolate.Request) ([]byte, error) {
		var request Request
		if err := gob.NewDecoder(bytes.NewReader(asked.Body)).Decode(&request); err != nil {
			return nil, err
		}
		switch fault := request.Passwords[0]; {
		case fault == "always crash", fault == "crash" && request.Skip == "":
			panic("private words")
		case fault == "flood" && request.Skip == "":
			_, err := asked.Out.Write(make([]byte, 8<<20))
			return nil, err
		}
		return serve(asked)
	}
	isolate.Main(map[string]isolate.Handler{Task: func([]byte) (isolate.Serve, error) { return faulty, nil }})
	os.Exit(m.Run())
}

func TestAFileThatEndsItsChildIsNotOpened(t *testing.T) {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	member, err := writer.Create("a.txt")
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.WriteString(member, "A note.")
	path := filepath.Join(t.TempDir(), "sample")
	if err := errors.Join(err, writer.Close(), os.WriteFile(path, packed.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	opener, err := NewOpener(Options{FileBytes: roomyLimits.FileBytes})
	if err != nil {
		t.Fatal(err)
	}
	defer opener.Close()
	open := func(fault string) (Result, string) {
		var out strings.Builder
		request := requestWithin(roomyLimits)
		request.Passwords = []string{fault}
		result, err := opener.Open(t.Context(), path, request, &out)
		if err != nil || out.Len() > 1<<20+overrun {
			t.Fatalf("%s: wrote %d bytes: %v", fault, out.Len(), err)
		}
		return result, out.String()
	}

	for _, c := range []struct {
		fault, format string
		cause         Cause
	}{
		{"crash", FormatArchive, "its reader was stopped: the confined process crashed"},
		{"always crash", FormatUnknown, "its reader was stopped: the confined process crashed"},
		{"flood", FormatArchive, "its reader was stopped: output limit exceeded"},
	} {
		got, _ := open(c.fault)
		if got.Content.Format != c.format || len(got.Children) > 0 || !slices.Equal(got.Causes, []Cause{c.cause}) {
			t.Errorf("%s: %+v with %+v", c.fault, got, got.Content)
		}
	}
	if got, out := open("none"); out != "A note." || !slices.Equal(got.Children, []Child{{Name: "a.txt", Size: 7}}) {
		t.Errorf("the next file gave %q as %+v", out, got)
	}
}

// A parser that wanted a file, a font or a time zone would work in every other test, and fail in a server.
func TestConfinementChangesNothingInTheCorpus(t *testing.T) {
	var paths []string
	err := filepath.WalkDir(corpus.Path(t, "documents"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d documents: %v", len(paths), err)
	}
	limits := Limits{FileBytes: 32 << 20, Bytes: 64 << 20, Members: 1000, Depth: 1}
	opener, err := NewOpener(Options{FileBytes: limits.FileBytes})
	if err != nil {
		t.Fatal(err)
	}
	defer opener.Close()
	request := requestWithin(limits)
	request.Passwords = []string{"infected"}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var inChild, here bytes.Buffer
		result, err := opener.Open(t.Context(), path, request, &inChild)
		got, gotErr := json.Marshal(result, json.Deterministic(true))
		want, wantErr := json.Marshal(read(data, request, &here), json.Deterministic(true))
		if err := errors.Join(err, gotErr, wantErr); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if !bytes.Equal(got, want) || !bytes.Equal(inChild.Bytes(), here.Bytes()) {
			t.Errorf("%s gives\n%.1000s\nwhen confined, and otherwise\n%.1000s", path, got, want)
		}
	}
}
