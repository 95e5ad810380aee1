package deflate64

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/bits"
	"strings"
	"testing"
)

// fixedBlock writes a last block of "a", a match of the longest length code, and the end.
func fixedBlock(extraLength, distanceCode uint) (out []byte) {
	at := 0
	number := func(value uint, n int) {
		for i := range n {
			if at%8 == 0 {
				out = append(out, 0)
			}
			out[at/8] |= byte(value>>i&1) << (at % 8)
			at++
		}
	}
	code := func(value uint, n int) { number(bits.Reverse(value)>>(bits.UintSize-n), n) }
	number(1, 1)
	number(blockFixed, 2)
	code(0x30+'a', 8)
	code(0xc0+lastLengthCode-280, 8)
	number(extraLength, 16)
	code(distanceCode, 5)
	code(0, 7)
	return out
}

func TestTheLongestMatch(t *testing.T) {
	got, err := io.ReadAll(NewReader(bytes.NewReader(fixedBlock(0xffff, 0))))
	if string(got) != strings.Repeat("a", 1+65_538) || err != nil {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestBadStreams(t *testing.T) {
	for stream, want := range map[string]error{
		"":                           io.ErrUnexpectedEOF,
		string(fixedBlock(0, 0)[:3]): io.ErrUnexpectedEOF,
		string(fixedBlock(0, 1)):     errCorrupt, // from before the start
		"\x07":                       errCorrupt, // no such kind of block
		"\x01\x01\x00\x00\x00a":      errCorrupt, // a stored length without its complement
	} {
		if _, err := io.ReadAll(NewReader(strings.NewReader(stream))); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", stream, err, want)
		}
	}
}

// Without matches, Deflate and Deflate64 are the same.
func FuzzReader(f *testing.F) {
	f.Add(fixedBlock(9, 0))
	f.Add(bytes.Repeat([]byte("harmless text "), 6000))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = io.CopyN(io.Discard, NewReader(bytes.NewReader(data)), 1<<20)
		for _, level := range []int{flate.NoCompression, flate.HuffmanOnly} {
			var packed bytes.Buffer
			w, _ := flate.NewWriter(&packed, level)
			_, err := w.Write(data)
			if err = errors.Join(err, w.Close()); err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(NewReader(&packed)); err != nil || !bytes.Equal(got, data) {
				t.Errorf("level %d: got %d of %d bytes, %v", level, len(got), len(data), err)
			}
		}
	})
}
