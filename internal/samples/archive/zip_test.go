package archive

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// whole is where unpackAll files an error of the sequence itself.
const whole = "(archive)"

func ample() *Budget { return &Budget{Members: 100, Bytes: 1 << 20} }

func isPlain(data []byte) bool { return isPlainZip(bytes.NewReader(data), int64(len(data))) }

func unpackAll(data []byte, budget *Budget, passwords ...string) (map[string]string, map[string]error) {
	files, faults := map[string]string{}, map[string]error{}
	members := zipMembers
	if format, ok := Detect(bytes.NewReader(data), int64(len(data))); ok {
		members = format.Members
	}
	for m, err := range members(bytes.NewReader(data), int64(len(data)), passwords, budget) {
		if err != nil {
			faults[whole] = err
			continue
		}
		var text []byte
		r, err := m.Open()
		if err == nil {
			text, err = io.ReadAll(r)
		}
		if err != nil {
			faults[m.Name] = err
		} else {
			files[m.Name] = string(text)
		}
	}
	return files, faults
}

func expect(t *testing.T, got, want map[string]error) {
	t.Helper()
	if !maps.EqualFunc(got, want, errors.Is) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// build zips pairs of name and content.
func build(t testing.TB, pairs ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(pairs, 2) {
		member, err := w.Create(pair[0])
		if err == nil {
			_, err = io.WriteString(member, pair[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// repeatEntry lists the one member of a zip n times.
func repeatEntry(data []byte, n int) []byte {
	start, end := bytes.LastIndex(data, []byte(entryMagic)), len(data)-endLen
	out := slices.Concat(data[:start], bytes.Repeat(data[start:end], n), data[end:])
	binary.LittleEndian.PutUint32(out[len(out)-endLen+12:], uint32(n*(end-start)))
	return out
}

func TestIsPlainZip(t *testing.T) {
	for name, want := range map[string]bool{
		"a.exe": true, "docs/[Content_Types].xml": true, "[Content_Types].xml": false, "META-INF/MANIFEST.MF": false,
		"AndroidManifest.xml": false, "mimetype": false, "a-1.dist-info/WHEEL": false, "Payload/A.app/Info.plist": false,
	} {
		if got := isPlain(build(t, name, "x", "b", "y")); got != want {
			t.Errorf("with %s: %v", name, got)
		}
	}
	if isPlain(nil) || isPlain(append([]byte("MZ.."), build(t, "a", "x")...)) || !isPlain(build(t)) {
		t.Error("only what starts as a zip is one")
	}
}

func TestABadMemberSparesTheRest(t *testing.T) {
	data := build(t, "a", "first", "b", "second")
	data[bytes.Index(data, []byte(entryMagic))+16] ^= 1 // in the CRC
	files, faults := unpackAll(data, ample())
	expect(t, faults, map[string]error{"a": ErrDamaged})
	if files["b"] != "second" {
		t.Errorf("got %v", files)
	}
	_, faults = unpackAll(data[:len(data)-30], ample())
	expect(t, faults, map[string]error{whole: ErrDamaged})
}

func TestBudget(t *testing.T) {
	data := build(t, "a", "12345", "folder/", "", "b", strings.Repeat("0", 1000), "c", "x")
	for budget, want := range map[Budget]map[string]error{
		{3, 1006}: nil,
		{2, 1006}: {whole: ErrMembers},
		{3, 1005}: {whole: ErrBytes},
		{3, 100}:  {"b": ErrBytes, whole: ErrBytes},
	} {
		_, faults := unpackAll(data, &budget)
		expect(t, faults, want)
	}
	shared := ample()
	shared.Members = 3
	outer, _ := unpackAll(build(t, "inner.zip", string(data)), shared)
	_, faults := unpackAll([]byte(outer["inner.zip"]), shared)
	expect(t, faults, map[string]error{whole: ErrMembers})

	var protected bytes.Buffer
	if err := WriteProtected(&protected, "a", bytes.NewReader(make([]byte, 2<<20)), "infected"); err != nil {
		t.Fatal(err)
	}
	_, faults = unpackAll(protected.Bytes(), ample(), "infected")
	expect(t, faults, map[string]error{"a": ErrBytes})
}

func TestNamesAndWrappings(t *testing.T) {
	data := build(t, "gr\x94\xe1e", "1", "../a\x00\n", "2", strings.Repeat("é", 2000)+"x", "3")
	want := map[string]string{"größe": "1", "../a__": "2", strings.Repeat("é", 511) + "x": "3"}
	data = slices.Concat([]byte("a prefix"), data, []byte(endMagic), make([]byte, 40))
	if got, faults := unpackAll(data, ample()); !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, faults)
	}
}

func TestASecondByteSeparatesNoFolders(t *testing.T) {
	const shiftJIS = "\x97\x5c\x92\xe8\x95\x5c.txt" // 予定表.txt
	got, faults := unpackAll(build(t, `docs\`+shiftJIS, "1", `größe\a`, "2"), ample())
	if want := map[string]string{`docs\ù＼ÆΦò＼.txt`: "1", `größe\a`: "2"}; !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, faults)
	}
}

func TestOverlappingMembersAreNotUnpackedAgain(t *testing.T) {
	budget := ample()
	_, faults := unpackAll(repeatEntry(build(t, "a", noise(10_000)), 50), budget)
	expect(t, faults, map[string]error{"a": ErrDamaged})
	if used := ample().Bytes - budget.Bytes; used != 10_000 {
		t.Errorf("unpacked %d bytes", used)
	}
}

func TestAHugeDirectoryTakesLittleMemory(t *testing.T) {
	const entries = 1_000_000
	data := repeatEntry(build(t, "a", ""), entries)
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before, seen := live(), 0
	for _, err := range zipMembers(bytes.NewReader(data), int64(len(data)), nil, &Budget{Members: entries, Bytes: 1}) {
		if err != nil {
			t.Fatal(err)
		}
		if seen++; seen == entries {
			if grown := live() - before; grown > 1<<20 {
				t.Errorf("holding %d bytes", grown)
			}
		}
	}
	if seen != entries {
		t.Errorf("saw %d members", seen)
	}
}

type failingDisk struct{}

func (failingDisk) ReadAt([]byte, int64) (int, error) { return 0, os.ErrClosed }

func TestAFailingDiskIsNotDamage(t *testing.T) {
	var last error
	for _, last = range zipMembers(failingDisk{}, 100, nil, ample()) {
		continue
	}
	if !errors.Is(last, os.ErrClosed) {
		t.Errorf("got %v", last)
	}
}

func FuzzMembers(f *testing.F) {
	var protected bytes.Buffer
	if err := WriteProtected(&protected, "a", strings.NewReader("harmless"), "infected"); err != nil {
		f.Fatal(err)
	}
	withAES, err := os.ReadFile("testdata/aes.zip")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range [][]byte{
		nil, build(f), build(f, "a", "x", "b/", ""), repeatEntry(build(f, "a", "x"), 9), protected.Bytes(), withAES,
		tarOf(f, "a", "x"), gzipped(f, tarOf(f, "a", "x")), gzipped(f, []byte("x")),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		isPlain(data)
		budget := Budget{Members: 8, Bytes: 1 << 16}
		files, faults := unpackAll(data, &budget, "infected")
		for name, text := range files {
			budget.Bytes += int64(len(text))
			if !utf8.ValidString(name) || len(name) > maxName || budget.Bytes > 1<<16 {
				t.Errorf("%q is badly named or was not charged", name)
			}
		}
		for _, err := range faults {
			if !slices.Contains([]error{ErrEncrypted, ErrMembers, ErrBytes, ErrDamaged, ErrMethod, ErrUDF}, err) {
				t.Errorf("unexpected %v", err)
			}
		}
	})
}
