package similarity

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"testing"
)

type program struct {
	path, arch string
	data       []byte
	code       [][]byte
}

// programs returns system programs, and the PE files of Debian's nsis-common, python3-distlib and libz-mingw-w64.
func programs(t testing.TB) (found []program) {
	if testing.Short() {
		t.Skip("too slow for a short run")
	}
	for _, pattern := range []string{
		"/usr/bin/[b-gt]*", "/usr/share/nsis/Plugins/*/*.dll", "/usr/share/nsis/Stubs/*",
		"/usr/lib/python3/dist-packages/distlib/*.exe", "/usr/*-w64-mingw32/lib/zlib1.dll",
	} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 512<<10 {
				continue
			}
			data, _ := os.ReadFile(path)
			if p := parse(path, data); p.arch != "" {
				found = append(found, p)
			}
		}
	}
	if len(found) < 20 {
		t.Skip("this system has too few ELF and PE programs")
	}
	return found
}

func parse(path string, data []byte) program {
	p := program{path: path, data: data}
	if f, err := elf.NewFile(bytes.NewReader(data)); err == nil {
		p.arch = map[elf.Machine]string{elf.EM_X86_64: "x86_64", elf.EM_AARCH64: "arm64"}[f.Machine]
		for _, s := range f.Sections {
			if s.Flags&elf.SHF_EXECINSTR != 0 {
				p.code = append(p.code, data[s.Offset:][:s.Size])
			}
		}
	} else if f, err := pe.NewFile(bytes.NewReader(data)); err == nil {
		p.arch = map[uint16]string{
			pe.IMAGE_FILE_MACHINE_I386: "x86", pe.IMAGE_FILE_MACHINE_AMD64: "x86_64", pe.IMAGE_FILE_MACHINE_ARM64: "arm64",
		}[f.Machine]
		for _, s := range f.Sections {
			if s.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0 {
				p.code = append(p.code, data[s.Offset:][:s.Size])
			}
		}
	}
	return p
}

func (p program) sketches() Sketches { return Sketches{OfBytes(p.data), OfCode(p.arch, p.code)} }

func TestACopyWithAFewBytesChangedIsANearDuplicate(t *testing.T) {
	for _, p := range programs(t) {
		changed := parse(p.path, bytes.Clone(p.data))
		for i, code := range changed.code {
			if len(code) > 256 {
				code[len(code)/2] ^= byte(0x55 + i)
			}
		}
		copy(changed.data[len(changed.data)/2:], "patched")
		before, after := p.sketches(), changed.sketches()
		if score := Estimate(before.Byte, after.Byte); score < NearDuplicate {
			t.Errorf("%s: byte score %.2f", p.path, score)
		}
		if score := Estimate(before.Opcode, after.Opcode); before.Opcode != nil && score < NearDuplicate {
			t.Errorf("%s: opcode score %.2f", p.path, score)
		}
	}
}

func TestUnrelatedProgramsAreNotNearDuplicates(t *testing.T) {
	// One program of each of many projects, the smallest among them.
	unrelated := map[string]bool{
		"cat": true, "cmp": true, "clear": true, "dash": true, "dpkg": true, "find": true, "getconf": true,
		"getopt": true, "grep": true, "gzip": true, "bzip2recover": true, "tempfile": true, "free": true, "chattr": true,
		"t64.exe": true, "t64-arm.exe": true, "zlib1.dll": true, "Banner.dll": true, "Dialer.dll": true, "Math.dll": true,
	}
	var chosen []program
	for _, p := range programs(t) {
		if name := filepath.Base(p.path); unrelated[name] {
			chosen, unrelated[name] = append(chosen, p), false
		}
	}
	for i, a := range chosen {
		sketches := a.sketches()
		for _, b := range chosen[:i] {
			if flavour, score := sketches.Best(b.sketches()); score >= NearDuplicate {
				t.Errorf("%s and %s: %s score %.2f", a.path, b.path, flavour, score)
			}
		}
	}
}

// gramSet has a bit for each 3-byte sequence.
type gramSet [1 << 24 / 64]uint64

func gramsOf(data []byte) *gramSet {
	var set gramSet
	for i := 2; i < len(data); i++ {
		gram := int(data[i-2])<<16 | int(data[i-1])<<8 | int(data[i])
		set[gram/64] |= 1 << (gram % 64)
	}
	return &set
}

func (a *gramSet) jaccard(b *gramSet) float64 {
	var both, either int
	for i := range a {
		both += bits.OnesCount64(a[i] & b[i])
		either += bits.OnesCount64(a[i] | b[i])
	}
	return float64(both) / float64(either)
}

func TestTheByteEstimateIsNearTheExactJaccardIndex(t *testing.T) {
	var (
		sets         []*gramSet
		sketches     []Sketch
		pairs, wrong int
		worst        float64
	)
	all := programs(t)
	for i := 0; i < len(all); i += len(all)/50 + 1 {
		set, sketch := gramsOf(all[i].data), OfBytes(all[i].data)
		for j := range sets {
			off := math.Abs(Estimate(sketch, sketches[j]) - set.jaccard(sets[j]))
			pairs, worst = pairs+1, max(worst, off)
			if off > 0.1 {
				wrong++
			}
		}
		sets, sketches = append(sets, set), append(sketches, sketch)
	}
	t.Logf("%d of %d pairs are off by more than 0.1, the worst by %.3f", wrong, pairs, worst)
	if wrong*20 > pairs {
		t.Fail()
	}
}
