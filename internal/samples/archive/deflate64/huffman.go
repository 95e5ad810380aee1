package deflate64

import (
	"errors"
	"io"
)

const maxCodeLength = 15

// code is a canonical Huffman code.
type code struct {
	// count is the number of symbols of each length.
	count [maxCodeLength + 1]int
	// symbols are in the order of their codes.
	symbols []uint16
}

// newCode takes each symbol's length, which is 0 for one that is not used. It does not refuse lengths that make
// no complete code: those decode to an error or to noise, which the zip's CRC catches.
func newCode(lengths []byte) *code {
	c := &code{symbols: make([]uint16, len(lengths))}
	for _, length := range lengths {
		c.count[length]++
	}
	var next [maxCodeLength + 1]int
	for length := 1; length < maxCodeLength; length++ {
		next[length+1] = next[length] + c.count[length]
	}
	for symbol, length := range lengths {
		if length > 0 {
			c.symbols[next[length]] = uint16(symbol)
			next[length]++
		}
	}
	return c
}

// bitReader reads the lowest bit first. It keeps its first error, after which its values mean nothing.
type bitReader struct {
	source io.ByteReader
	held   uint32
	nHeld  int
	err    error
}

func (b *bitReader) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *bitReader) load() {
	next, err := b.source.ReadByte()
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	b.fail(err)
	b.held |= uint32(next) << b.nHeld
	b.nHeld += 8
}

// bits reads a number of at most 16 bits.
func (b *bitReader) bits(n int) int {
	for b.nHeld < n {
		b.load()
	}
	value := b.held & (1<<n - 1)
	b.held >>= n
	b.nHeld -= n
	return int(value)
}

func (b *bitReader) skipToByte() { b.held, b.nHeld = 0, 0 }

func (b *bitReader) symbol(c *code) int {
	// rank is the place of the bits so far among the codes of their length, and shorter counts the codes before those.
	var rank, shorter int
	for _, count := range c.count[1:] {
		rank = rank<<1 | b.bits(1)
		if rank < count {
			return int(c.symbols[shorter+rank])
		}
		rank -= count
		shorter += count
	}
	b.fail(errCorrupt)
	return 0
}
