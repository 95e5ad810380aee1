package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/testkit/documents"
)

func harmlessFiles() map[string]string {
	return map[string]string{
		"in/A long name.txt": strings.Repeat("harmless ", 20_000), "in/folder/größe 样本": noise(70_001),
	}
}

func formatOf(data []byte) Format {
	format, _ := Detect(bytes.NewReader(data), int64(len(data)))
	return format
}

func expectFiles(t *testing.T, data []byte, want map[string]string, passwords ...string) {
	t.Helper()
	if got, faults := unpackAll(data, ample(), passwords...); !maps.Equal(got, want) || len(faults) > 0 {
		t.Errorf("got %q and %v", slices.Collect(maps.Keys(got)), faults)
	}
}

// expectCause wants at least one fault, and none of another cause.
func expectCause(t *testing.T, data []byte, budget *Budget, want error, passwords ...string) {
	t.Helper()
	_, faults := unpackAll(data, budget, passwords...)
	if got := slices.Compact(slices.Collect(maps.Values(faults))); len(got) != 1 || !errors.Is(got[0], want) {
		t.Errorf("got %v, want %v", faults, want)
	}
}

// expectWholeOrExplained holds an archive of harmlessFiles to what every format promises.
func expectWholeOrExplained(t *testing.T, data []byte, passwords ...string) {
	t.Helper()
	expectFiles(t, data, harmlessFiles(), passwords...)
	expectCause(t, data, &Budget{Members: 1, Bytes: 1 << 20}, ErrMembers, passwords...)
	expectCause(t, data, &Budget{Members: 9, Bytes: 50_000}, ErrBytes, passwords...)
	expectCause(t, data[:min(len(data)/2, 120_000)], ample(), ErrDamaged, passwords...)
}

func TestEveryFormat(t *testing.T) {
	for line, format := range map[string]string{
		"7zz a -t7z -snl a.zip in":                                     "7z",
		"7zz a -t7z -snl -ms=off -m0=PPMd a.zip in":                    "7z",
		"7zz a -t7z -snl -pinfected a.zip in":                          "7z",
		"7zz a -t7z -snl -pinfected -mhe=on a.zip in":                  "7z",
		"7zz a -t7z -snl -pinfected -mx=0 a.zip in":                    "7z",
		"7zz a -t7z -snl -pinfected -mx=0 -mhe=on a.zip in":            "7z",
		"bsdtar -c --format=7zip -f a.zip in":                          "7z",
		"tar -cf - in":                                                 "tar",
		"tar -cf - --format=v7 in":                                     "tar",
		"tar -cf - --format=pax in":                                    "tar",
		"tar -czf - in":                                                "gzip",
		"bsdtar -czf - in":                                             "gzip", // it pads what it writes to a pipe
		"bsdtar -cjf - in":                                             "bzip2",
		"tar -cJf - in":                                                "xz",
		"genisoimage -quiet -J -graft-points in=in":                    "iso",
		"genisoimage -quiet -R -graft-points in=in":                    "iso",
		"genisoimage -quiet -J -R -hide A* -graft-points in=in":        "iso", // one file is in Joliet's tree alone
		"genisoimage -quiet -J -R -hide-joliet A* -graft-points in=in": "iso",
		"bsdtar -c --format=iso9660 -f a.zip in":                       "iso",
	} {
		t.Run(line, func(t *testing.T) {
			data := packed(t, line, harmlessFiles())
			if got := formatOf(data).Name; got != format {
				t.Fatalf("taken for %q", got)
			}
			expectWholeOrExplained(t, data, "wrong", "infected")
			if strings.Contains(line, "infected") {
				expectCause(t, data, ample(), ErrEncrypted, "wrong")
			}
		})
	}
}

func TestSevenZipWithAPasswordForEachBlock(t *testing.T) {
	dir, files := t.TempDir(), map[string]string{"plain": "harmless 1", "short": "harmless 2", "größe-long": "harmless 3"}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, arguments := range []string{"plain", "-pshort short", "-pgröße-long größe-long"} {
		run(t, dir, "7zz a a.7z "+arguments)
	}
	data := run(t, dir, "cat a.7z")
	expectFiles(t, data, files, "wrong", "größe-long", "short")
	_, faults := unpackAll(data, ample(), "short")
	expect(t, faults, map[string]error{"größe-long": ErrEncrypted})
}

func TestRAR(t *testing.T) {
	expectWholeOrExplained(t, documents.RAR("", harmlessFiles()), "unused")
	protected := documents.RAR("größe", harmlessFiles())
	expectWholeOrExplained(t, protected, "größe")
	expectFiles(t, protected, harmlessFiles(), "wrong", "größe")
	expectCause(t, protected, ample(), ErrEncrypted, "wrong")
}

func TestAnotherProgramOpensOurTestRAR(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.rar"), documents.RAR("", map[string]string{"a": "harmless"}), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := run(t, dir, "bsdtar -xOf a.rar a"); string(got) != "harmless" {
		t.Errorf("got %q", got)
	}
}

func TestAChangedByteSparesTheOtherMembers(t *testing.T) {
	files := map[string]string{"in/a": "the first", "in/b": "the second"}
	for _, data := range [][]byte{packed(t, "7zz a -t7z -mx=0 -ms=on a.zip in/a in/b", files), documents.RAR("", files)} {
		got, faults := unpackAll(bytes.Replace(data, []byte("first"), []byte("worst"), 1), ample(), "infected")
		expect(t, faults, map[string]error{"in/a": ErrDamaged})
		if got["in/b"] != files["in/b"] {
			t.Errorf("%s: got %q", formatOf(data).Name, got)
		}
	}
}

func TestASolidArchiveGoesOnAfterAMemberThatWasLeftUnread(t *testing.T) {
	data := packed(t, "7zz a -t7z a.zip in/a in/b", map[string]string{"in/a": noise(9000), "in/b": "the second"})
	budget := ample()
	var last []byte
	for m, err := range formatOf(data).Members(bytes.NewReader(data), int64(len(data)), nil, budget) {
		var r io.Reader
		if err == nil {
			r, err = m.Open()
		}
		if err == nil {
			last, err = io.ReadAll(io.LimitReader(r, 100))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if used := ample().Bytes - budget.Bytes; string(last) != "the second" || used != 9010 {
		t.Errorf("got %q for %d bytes", last, used)
	}
}

func TestUnsupportedMethodsAreNotCalledDamage(t *testing.T) {
	for _, line := range []string{"7zz a -t7z -m0=Deflate64 a.zip in/a", "xz --x86 --lzma2 -c in/a"} {
		expectCause(t, packed(t, line, map[string]string{"in/a": noise(999)}), ample(), ErrMethod)
	}
}

func TestOneCompressedFile(t *testing.T) {
	for line, name := range map[string]string{"gzip": "größe", "gzip -n": "", "bzip2": "", "xz": ""} {
		data := packed(t, line+" -c in/größe", map[string]string{"in/größe": "harmless"})
		expectFiles(t, data, map[string]string{name: "harmless"})
		expectFiles(t, slices.Concat(data, data, make([]byte, 512)), map[string]string{name: "harmlessharmless"})
		expectCause(t, data[:len(data)-5], ample(), ErrDamaged)
		bomb := packed(t, line+" -c in/a", map[string]string{"in/a": string(make([]byte, 2<<20))})
		expectCause(t, bomb, ample(), ErrBytes)
	}
}

func gzipped(t testing.TB, data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// tarOf holds one member. Without content, that is a folder.
func tarOf(t testing.TB, name, content string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	header := w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
	_, err := io.WriteString(w, content)
	if err = errors.Join(header, err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestTarHidesNothing(t *testing.T) {
	second := tarOf(t, "b", "2")
	expectFiles(t, append(tarOf(t, "PK\x03\x04/../a", "1"), second...),
		map[string]string{"PK__/../a": "1", trailerName: string(second)})

	data := gzipped(t, second)
	data[len(data)-5] ^= 1 // in the CRC
	expectCause(t, data, ample(), ErrDamaged)
}

func TestTarBombs(t *testing.T) {
	folder := tarOf(t, "folder/", "")
	expectCause(t, gzipped(t, bytes.Repeat(folder[:tarBlock], 4000)), ample(), ErrBytes)
	expectCause(t, gzipped(t, append(folder, make([]byte, 2<<20)...)), ample(), ErrBytes)

	dir := t.TempDir()
	run(t, dir, "truncate -s 1G holes")
	expectCause(t, run(t, dir, "tar -cSf - holes"), ample(), ErrBytes)
}

func TestACompressedTarIsChargedOnce(t *testing.T) {
	plain, budget := tarOf(t, "a", noise(100_000)), ample()
	unpackAll(gzipped(t, plain), budget)
	if used := ample().Bytes - budget.Bytes; used != int64(len(plain)) {
		t.Errorf("charged %d for %d bytes", used, len(plain))
	}
}

func TestISO(t *testing.T) {
	files := map[string]string{"in/note": "1", "in/folder/a.txt": "2"}
	expectFiles(t, packed(t, "genisoimage -quiet in", files), map[string]string{"NOTE": "1", "FOLDER/A.TXT": "2"})

	got, faults := unpackAll(packed(t, "genisoimage -quiet -J -udf in", files), ample())
	expect(t, faults, map[string]error{whole: ErrUDF})
	if got["folder/a.txt"] != "2" {
		t.Errorf("got %q", got)
	}
}

func TestOrdinaryFilesAreNoArchives(t *testing.T) {
	for _, text := range []string{
		"", "BZh is how bzip2 starts", "Rar! said the lion", string(make([]byte, 40_000)), noise(40_000),
		strings.Repeat(" ", tarMagicAt-1) + "mustard" + strings.Repeat(" ", tarBlock),
	} {
		if name := formatOf([]byte(text)).Name; name != "" {
			t.Errorf("%.20q is taken for %s", text, name)
		}
	}
}
