// Package deflate64 decompresses zip's method 9, which Windows uses for large files.
//
// It is Deflate (RFC 1951) with a window of 64 KiB, two more distance codes, and 16 extra bits for the last length code.
// Memory is constant.
package deflate64

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	windowSize = 1 << 16

	endOfBlock     = 256
	lastLengthCode = 285

	blockStored, blockFixed, blockDynamic = 0, 1, 2
)

var errCorrupt = errors.New("deflate64: corrupt input")

// NewReader decompresses r, of which it may read more than the stream.
func NewReader(r io.Reader) io.Reader { return &reader{in: bitReader{source: bufio.NewReader(r)}} }

type reader struct {
	in bitReader
	// out is what has been decoded: the window, and from unread on what has not been handed out.
	out    []byte
	unread int

	inBlock, lastBlock  bool
	literals, distances *code
}

func (d *reader) Read(p []byte) (int, error) {
	if d.unread == len(d.out) {
		if d.in.err != nil {
			return 0, d.in.err
		}
		d.out = d.out[:copy(d.out, d.out[max(0, len(d.out)-windowSize):])]
		d.unread = len(d.out)
		d.fill()
	}
	n := copy(p, d.out[d.unread:])
	d.unread += n
	return n, nil
}

// fill decodes about a window's worth, or up to the first error.
func (d *reader) fill() {
	for d.in.err == nil && len(d.out)-d.unread < windowSize {
		switch {
		case d.inBlock:
			d.decodeSymbol()
		case d.lastBlock:
			d.in.fail(io.EOF)
		default:
			d.startBlock()
		}
	}
}

func (d *reader) startBlock() {
	d.lastBlock = d.in.bits(1) == 1
	switch d.in.bits(2) {
	case blockStored:
		d.copyStored()
	case blockFixed:
		d.literals, d.distances, d.inBlock = fixedLiterals, fixedDistances, true
	case blockDynamic:
		d.readCodes()
	default:
		d.in.fail(errCorrupt)
	}
}

var (
	fixedLiterals = newCode(slices.Concat(
		bytes.Repeat([]byte{8}, 144), bytes.Repeat([]byte{9}, 112), bytes.Repeat([]byte{7}, 24), bytes.Repeat([]byte{8}, 8)))
	fixedDistances = newCode(bytes.Repeat([]byte{5}, 32))
)

func (d *reader) copyStored() {
	d.in.skipToByte()
	size := d.in.bits(16)
	if d.in.bits(16) != size^0xffff {
		d.in.fail(errCorrupt)
	}
	for range size {
		b := d.in.bits(8)
		if d.in.err != nil {
			return
		}
		d.out = append(d.out, byte(b))
	}
}

// readCodes reads a dynamic block's two codes, whose lengths are written in a third.
func (d *reader) readCodes() {
	literals, distances, listed := d.in.bits(5)+257, d.in.bits(5)+1, d.in.bits(4)+4
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var ofLengths [len(order)]byte
	for _, symbol := range order[:listed] {
		ofLengths[symbol] = byte(d.in.bits(3))
	}
	lengthCode := newCode(ofLengths[:])
	lengths := make([]byte, 0, literals+distances)
	for len(lengths) < literals+distances && d.in.err == nil {
		length, times := d.in.symbol(lengthCode), 1
		switch {
		case length == 16 && len(lengths) == 0:
			d.in.fail(errCorrupt)
		case length == 16:
			length, times = int(lengths[len(lengths)-1]), 3+d.in.bits(2)
		case length == 17:
			length, times = 0, 3+d.in.bits(3)
		case length == 18:
			length, times = 0, 11+d.in.bits(7)
		}
		for range times {
			lengths = append(lengths, byte(length))
		}
	}
	if d.in.err != nil || len(lengths) != literals+distances {
		d.in.fail(errCorrupt)
		return
	}
	d.literals, d.distances, d.inBlock = newCode(lengths[:literals]), newCode(lengths[literals:]), true
}

func (d *reader) decodeSymbol() {
	switch symbol := d.in.symbol(d.literals); {
	case d.in.err != nil || symbol > lastLengthCode:
		d.in.fail(errCorrupt)
	case symbol < endOfBlock:
		d.out = append(d.out, byte(symbol))
	case symbol == endOfBlock:
		d.inBlock = false
	case symbol == lastLengthCode:
		d.copyMatch(3 + d.in.bits(16))
	default:
		d.copyMatch(3 + d.ranged(symbol-endOfBlock-1, 4))
	}
}

func (d *reader) copyMatch(length int) {
	from := len(d.out) - 1 - d.ranged(d.in.symbol(d.distances), 2)
	if d.in.err != nil || from < 0 {
		d.in.fail(errCorrupt)
		return
	}
	for end := len(d.out) + length; len(d.out) < end; { // a match may overlap its own output
		d.out = append(d.out, d.out[from:min(len(d.out), from+end-len(d.out))]...)
	}
}

// ranged reads the value of a length or distance code. Codes come in groups, and from the third on,
// each group has one more extra bit than the last.
func (d *reader) ranged(code, group int) int {
	if code < group {
		return code
	}
	extra := code/group - 1
	return (group+code%group)<<extra + d.in.bits(extra)
}
