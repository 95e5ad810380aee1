package similarity

import (
	"math/rand/v2"
	"testing"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// requireSameAsDisassembler compares the remembering decoder with the plain one.
func requireSameAsDisassembler(t *testing.T, arch string, code []byte) {
	t.Helper()
	decode := decoderFor(arch)
	for len(code) >= 4 {
		var want instruction
		switch arch {
		case "x86":
			want = disassembleX86(code, 32)
		case "x86_64":
			want = disassembleX86(code, 64)
		default:
			want = disassembleARM64(code)
		}
		if got := decode(code); got != want {
			t.Fatalf("%s % x: got %+v, want %+v", arch, code[:min(len(code), x86MaxLength)], got, want)
		}
		code = code[want.length:]
	}
}

func TestShapesGiveTheDisassemblersMnemonics(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for a short run")
	}
	// Plain noise seldom has an escape after a prefix, so half of this is such bytes.
	const leading = "\x0f\x0f\x0f\x0f\x38\x3a\x66\x66\xf2\xf3\xf0\x2e\x67\x48\x41\x44\xc4\xc5\x62\xf8\xf9\xe2\xf1\x7c\x1e\x01\x04\x25\x90"
	prefixed := noise(1, 1<<20)
	for i, b := range noise(2, len(prefixed)) {
		if b < 128 {
			prefixed[i] = leading[int(b)%len(leading)]
		}
	}
	for _, arch := range []string{"x86", "x86_64", "arm64"} {
		requireSameAsDisassembler(t, arch, noise(3, 1<<19))
		requireSameAsDisassembler(t, arch, prefixed)
	}
	for _, p := range programs(t) {
		for _, code := range p.code {
			requireSameAsDisassembler(t, p.arch, code[:min(len(code), 16<<10)])
		}
	}
}

func TestInstructionsThatTheDisassemblerMisreads(t *testing.T) {
	code := append([]byte{
		0xf3, 0x0f, 0x1e, 0xfa, 0x55, 0xc5, 0xf8, 0x77, 0xc3, 0xf3, 0x0f, 0x1e, 0xfb,
	}, make([]byte, x86MaxLength)...)
	decode := decoderFor("x86_64")
	for _, want := range []string{"ENDBR64", "PUSH", "VZEROUPPER", "RET", "ENDBR32"} {
		got := decode(code)
		if got.mnemonic != mnemonicOf(want) {
			t.Fatalf("% x is not read as %s", code, want)
		}
		code = code[got.length:]
	}
}

func TestOperandsDoNotChangeAnOpcodeSketch(t *testing.T) {
	var original, relinked []byte
	for i, b := range noise(4, 4000) {
		// One of eight operations on EAX and a constant.
		original = append(original, b&0x38|0x05, byte(i), 0, 0, 0)
		relinked = append(relinked, b&0x38|0x05, b, b, 1, byte(i))
	}
	if score := Estimate(OfCode("x86", [][]byte{original}), OfCode("x86", [][]byte{relinked})); score != 1 {
		t.Errorf("score = %v", score)
	}
}

func FuzzOfCode(f *testing.F) {
	f.Add(noise(5, 4096))
	f.Add([]byte{0x66, 0x66, 0x66, 0x48, 0x0f, 0x38})
	f.Add([]byte{0x62, 0xf1, 0x7c, 0x48, 0x10})
	f.Fuzz(func(t *testing.T, code []byte) {
		for _, arch := range []string{"x86", "x86_64", "arm64"} {
			requireSameAsDisassembler(t, arch, code)
			if s := OfCode(arch, [][]byte{code}); s != nil && len(s) != Slots {
				t.Errorf("%s: %d slots", arch, len(s))
			}
		}
	})
}

func BenchmarkOfCode(b *testing.B) {
	all := programs(b)
	for b.Loop() {
		var size int
		for _, p := range all {
			OfCode(p.arch, p.code)
			size += len(p.data)
		}
		b.SetBytes(int64(size))
	}
}
