package pack_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/custody/custody/events/pack"
)

// FuzzNoChangeToAPackVerifies splices the files within a pack, since the zip's checksums would stop any other change early.
func FuzzNoChangeToAPackVerifies(f *testing.F) {
	f.Add("events.jsonl", uint16(0), uint16(0), []byte{})
	f.Add("events.jsonl", uint16(30), uint16(1), []byte("+0"))
	f.Add("events.jsonl", uint16(9999), uint16(0), []byte("\n"))
	f.Add("checkpoint.txt", uint16(13), uint16(1), []byte("2"))
	f.Add("key.txt", uint16(0), uint16(7), []byte("other"))
	f.Add("blobs/../x", uint16(0), uint16(0), []byte("added"))
	f.Fuzz(func(t *testing.T, name string, at, drop uint16, insert []byte) {
		h := newKeyHolder(t)
		original, checkpoint := h.sign(token, queued, authorised, gated, kill)
		want, err := original.Verify(pack.Trust{Key: h.key}, quietly)
		h.must(err)
		var lines []byte
		for e, err := range original.Events() {
			h.must(err)
			lines = append(e.AppendLeaf(lines), '\n')
		}
		files := map[string][]byte{"events.jsonl": lines, "checkpoint.txt": checkpoint, "key.txt": []byte(h.key + "\n")}
		before := files[name]
		files[name] = slices.Concat(before[:min(int(at), len(before))], insert, before[min(int(at)+int(drop), len(before)):])
		unchanged := before != nil && bytes.Equal(files[name], before)

		changed, err := pack.Open(h.zip(files))
		if err != nil {
			return
		}
		defer changed.Close()
		got, err := changed.Verify(pack.Trust{Key: h.key}, quietly)
		switch {
		case err != nil && unchanged:
			t.Fatalf("a true pack is refused: %v", err)
		case err == nil && (got.Tree != want.Tree || !bytes.Equal(bytes.TrimSpace(files["events.jsonl"]), bytes.TrimSpace(lines))):
			t.Fatalf("it verifies with %s as %q", name, files[name])
		}
	})
}

func (h keyHolder) zip(files map[string][]byte) (path string) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for name, data := range files {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = file.Write(data)
		}
		if err != nil {
			h.Skipf("a zip cannot hold %q: %v", name, err)
		}
	}
	path = filepath.Join(h.TempDir(), "changed.zip")
	h.must(archive.Close())
	h.must(os.WriteFile(path, content.Bytes(), 0o600))
	return path
}
