package tlsh

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data) // never fails
	return data
}

func TestSumAgreesWithTheProgram(t *testing.T) {
	if _, err := exec.LookPath("tlsh"); err != nil {
		t.Skip("the tlsh program (Debian's tlsh-tools) is not installed")
	}
	dir := t.TempDir()
	inputs := [][]byte{make([]byte, 4096), bytes.Repeat([]byte("abcdefg"), 600)}
	for _, n := range []int{512, 656, 657, 854, 855, 3199, 3200, 3475, 3476, 1 << 20} {
		inputs = append(inputs, noise(n))
	}
	var paths []string
	for i, data := range inputs {
		paths = append(paths, filepath.Join(dir, strconv.Itoa(i)))
		if err := os.WriteFile(paths[i], data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, pattern := range []string{
		"/usr/bin/[a-f]*", "/usr/share/nsis/Stubs/*", "/usr/share/nsis/Plugins/*/*", "/usr/share/common-licenses/*",
	} {
		found, _ := filepath.Glob(pattern) // the patterns are well formed
		paths = append(paths, found...)
	}

	digest := regexp.MustCompile(`(?m)^[0-9A-F]{70}\b`)
	compared := 0
	for _, path := range paths {
		// Old versions of the program refuse short files.
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() < 512 || info.Size() > 2<<20 {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		// The program fails where there is no digest, and prints none.
		out, _ := exec.CommandContext(t.Context(), "tlsh", "-f", path).Output()
		want := digest.FindString(strings.TrimPrefix(string(out), "T1"))
		if got := strings.TrimPrefix(Sum(data), "T1"); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
		compared++
	}
	if compared < len(inputs) {
		t.Errorf("only %d files were compared", compared)
	}
	t.Logf("compared %d files", compared)
}

func TestSumNeedsLengthAndVariety(t *testing.T) {
	for name, c := range map[string]struct {
		data   []byte
		exists bool
	}{
		"empty":    {nil, false},
		"49 bytes": {noise(49), false},
		"50 bytes": {noise(50), true},
		"zeros":    {make([]byte, 1000), false},
		"repeats":  {bytes.Repeat([]byte("abc"), 1000), false},
	} {
		if got := Sum(c.data); (got != "") != c.exists {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestLengthCodeStepsWhereTheReferenceDoes(t *testing.T) {
	for _, last := range []int{
		57, 656, 3171, 3475, 543050, 1058252, 3321252, 3653374, 16787154, 52685306, 124229227, 136652151, 1011260767,
	} {
		if before, at, after := lengthCode(last-1), lengthCode(last), lengthCode(last+1); before != at || after != at+1 {
			t.Errorf("around %d: codes %d, %d, %d", last, before, at, after)
		}
	}
}

// FuzzSum holds the fast loop to the definition.
func FuzzSum(f *testing.F) {
	for _, n := range []int{0, 4, 5, 49, 50, 255, 700} {
		f.Add(noise(n))
		f.Add(make([]byte, n))
	}
	shape := regexp.MustCompile(`^(T1[0-9A-F]{70})?$`)
	hash := func(salt, a, b, c byte) byte { return pearson[pearson[pearson[pearson[salt]^a]^b]^c] }
	f.Fuzz(func(t *testing.T, data []byte) {
		if got := Sum(data); !shape.MatchString(got) {
			t.Fatalf("got %q", got)
		}
		if len(data) < window {
			return
		}
		var want [256]uint32
		var wantSum byte
		for i := window - 1; i < len(data); i++ {
			wantSum = hash(0, data[i], data[i-1], wantSum)
			for _, k := range [][3]int{{2, 1, 2}, {3, 1, 3}, {5, 2, 3}, {7, 2, 4}, {11, 1, 4}, {13, 3, 4}} {
				want[hash(byte(k[0]), data[i], data[i-k[1]], data[i-k[2]])]++
			}
		}
		if got, sum := tally(data); got != [buckets]uint32(want[:]) || sum != wantSum {
			t.Fatalf("got %v and checksum %d, want %v and %d", got, sum, want[:buckets], wantSum)
		}
	})
}

func BenchmarkSum(b *testing.B) {
	data := noise(1 << 20)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Sum(data)
	}
}
