package similarity

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math"
	"testing"
)

// Sketches are in stored events: a change here makes old samples incomparable with new ones.
func TestTheFormatIsFixed(t *testing.T) {
	const fox = "t3aKj0SrVS+z1cGSBEalYP7noeHtHEsAer9T53uYfSvzLj2ZGC8A9L4a5naXGIBW5EUgQT4iemVyKt/q3oLaiIln2e0lYycBRLdi" +
		"DIxgMVKIM3gqkvSDaYefZYXahuBKSe97jnE+iE6mwH6dl8dgWWXh8xKEJB5iD+IQFcT15J7secQHeIBZ766Wd1tLUi0qNYSY3ELqqoVQz1+p7C4HHXn+" +
		"HL1a0y5aNMk/6wh4kx9CifyoPNNvZ3N2dM637UJQM62RLBU5aDpoTS9+p1A9TEtVDRge5aPNb2uVQwFOa8FORU4+rkrxoPvS7sB6eOXeEJbkQIPZrO10yElzqdb0tw=="
	if got := base64.StdEncoding.EncodeToString(OfBytes([]byte("The quick brown fox jumps over the lazy dog"))); got != fox {
		t.Errorf("the byte sketch is %s", got)
	}
	// Noise holds nearly every instruction, so this also notices a disassembler that names them otherwise.
	for arch, want := range map[string]string{
		"x86":    "c7c7a0ca4f97b943d0de84f12e50e25c08244fe5ef4937859ad6b190a709126c",
		"x86_64": "f02137006e35766174211628a4f1b36da1daefd602bd86e1552d7491798e42cb",
		"arm64":  "634330c99e97a92e54306e664c5fe184c5f3724f20a7cac9c99e0bc9f65812d4",
	} {
		if got := fmt.Sprintf("%x", sha256.Sum256(OfCode(arch, [][]byte{noise(0, 64<<10)}))); got != want {
			t.Errorf("the %s sketch has the hash %s", arch, got)
		}
	}
}

func TestNothingToSketch(t *testing.T) {
	for name, s := range map[string]Sketch{
		"no bytes":             OfBytes(nil),
		"two bytes":            OfBytes([]byte("MZ")),
		"nearly all sequences": OfBytes(noise(1, 34<<20)),
		"no sections":          OfCode("x86", nil),
		"padding":              OfCode("x86_64", [][]byte{make([]byte, 4096)}),
		"a few instructions":   OfCode("x86_64", [][]byte{noise(1, 120)}),
		"another architecture": OfCode("mips", [][]byte{noise(1, 4096)}),
	} {
		if s != nil || Estimate(s, s) != 0 {
			t.Errorf("%s: sketch %x scores %v against itself", name, s, Estimate(s, s))
		}
	}
}

func TestPaddingLeavesAByteSketchAsItIs(t *testing.T) {
	data := noise(1, 4096)
	if score := Estimate(OfBytes(data), OfBytes(append(data, make([]byte, 40<<20)...))); score < 0.99 {
		t.Errorf("score = %v", score)
	}
}

func TestEstimatesHoldForSetsOfEverySize(t *testing.T) {
	for _, size := range []int{3, 12, 60, 600, 60_000} {
		data := noise(7, 2*size)
		for _, shift := range []int{0, size / 10, size / 3, size} {
			a, b := data[:size], data[shift:shift+size]
			if got, want := Estimate(OfBytes(a),
				OfBytes(b)), gramsOf(a).jaccard(gramsOf(b)); math.Abs(got-want) > 0.1 || want == 1 && got != 1 {
				t.Errorf("%d bytes shifted by %d: estimate %.2f, exactly %.2f", size, shift, got, want)
			}
		}
	}
}

func BenchmarkOfBytes(b *testing.B) {
	data := noise(1, 1<<20)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		OfBytes(data)
	}
}
