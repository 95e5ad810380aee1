package similarity

import (
	"hash/fnv"
	"math/bits"
)

// minFilledSlots is the number of slots that code must fill, which takes about 85 distinct
// sequences. The start-up code of a C program has 60, which would make all tiny programs
// of one compiler near duplicates.
const minFilledSlots = 72

// These bound the bytes of code that are read. Packed code defeats the cache, and then
// costs 40 ms a MiB as x86 and 500 ms as arm64.
const (
	maxX86Bytes   = 32 << 20
	maxARM64Bytes = 8 << 20
)

// OfCode sketches the set of 3-mnemonic sequences in executable sections, each read from
// its start. It is nil for too little code, and for an architecture other than x86, x86_64 and arm64.
func OfCode(arch string, sections [][]byte) Sketch {
	decode := decoderFor(arch)
	if decode == nil {
		return nil
	}
	m, left := newMinima(), maxX86Bytes
	if arch == "arm64" {
		left = maxARM64Bytes
	}
	for _, code := range sections {
		code = code[:min(len(code), left)]
		left -= len(code)
		var first, second mnemonic
		for len(code) > 0 {
			next := decode(code)
			if first != undecodable && second != undecodable && next.mnemonic != undecodable {
				m.add(bits.RotateLeft64(uint64(first), 42) ^ bits.RotateLeft64(uint64(second), 21) ^ uint64(next.mnemonic))
			}
			first, second, code = second, next.mnemonic, code[next.length:]
		}
	}
	if m.filled() < minFilledSlots {
		return nil
	}
	return m.sketch()
}

// decoderFor returns a function that reads the first instruction of code that is not empty.
func decoderFor(arch string) func(code []byte) instruction {
	switch arch {
	case "x86":
		return (&x86{mode: 32}).decode
	case "x86_64":
		return (&x86{mode: 64}).decode
	case "arm64":
		return new(arm64).decode
	}
	return nil
}

type instruction struct {
	mnemonic mnemonic
	length   int
}

// mnemonic is the hash of a name: the disassemblers' own numbers change between releases.
type mnemonic uint64

const undecodable mnemonic = 0

func mnemonicOf(name string) mnemonic {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name)) // a hash never fails
	return mnemonic(h.Sum64())
}

const cacheBits = 15

// decodeCache remembers instructions by their shape: the bits that settle mnemonic and length.
// The disassemblers are slow, and a program has few shapes. Its size is fixed, whatever the input.
type decodeCache [1 << cacheBits]cacheEntry

type cacheEntry struct {
	shape uint64
	instruction
}

// lookup returns where the shape belongs, and whether it is there.
func (m *decodeCache) lookup(shape uint64) (*cacheEntry, bool) {
	r := &m[shape*0x9e3779b97f4a7c15>>(64-cacheBits)]
	return r, r.shape == shape && r.length > 0
}
