package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"net/netip"
	"slices"

	"github.com/FastFilter/xorfilter"
)

// A stored filter is, in this order:
//
//	filterMagic
//	a count, and that many IPv4 addresses in order, each as its distance from the one before
//	a count, and that many IPv6 addresses in order, each as how many bytes it shares with the one before, and the others
//	a count of keys, and unless it is 0 their binary fuse filter: its seed, the length and count of its parts, its fingerprints
//
// Fingerprints are 32 bits, little-endian, and all other numbers are varints. At 16 bits, a feed of a million values
// would open every segment.
const filterMagic = "custody filter 1\n"

var errDamagedFilter = errors.New("a segment's filter is damaged")

type fuse = xorfilter.BinaryFuse[uint32]

// gathered is what a scanner took from a segment, with repeats.
type gathered struct {
	keys []uint64
	ipv4 []uint32
	ipv6 [][16]byte
}

func (g *gathered) addAddress(address netip.Addr) {
	if address.Is4() {
		four := address.As4()
		g.ipv4 = append(g.ipv4, binary.BigEndian.Uint32(four[:]))
	} else {
		g.ipv6 = append(g.ipv6, address.As16())
	}
}

func (g *gathered) encode() ([]byte, error) {
	slices.Sort(g.keys)
	slices.Sort(g.ipv4)
	slices.SortFunc(g.ipv6, func(a, b [16]byte) int { return bytes.Compare(a[:], b[:]) })
	g.keys, g.ipv4, g.ipv6 = slices.Compact(g.keys), slices.Compact(g.ipv4), slices.Compact(g.ipv6)

	stored := g.appendAddresses([]byte(filterMagic))
	stored = binary.AppendUvarint(stored, uint64(len(g.keys)))
	if len(g.keys) == 0 {
		return stored, nil
	}
	keys, err := xorfilter.NewBinaryFuse[uint32](g.keys)
	if err != nil {
		return nil, fmt.Errorf("make a filter of %d keys: %w", len(g.keys), err)
	}
	for _, number := range []uint64{keys.Seed, uint64(keys.SegmentLength), uint64(keys.SegmentCount)} {
		stored = binary.AppendUvarint(stored, number)
	}
	return binary.Append(stored, binary.LittleEndian, keys.Fingerprints)
}

func (g *gathered) appendAddresses(stored []byte) []byte {
	stored = binary.AppendUvarint(stored, uint64(len(g.ipv4)))
	var last4 uint32
	for _, address := range g.ipv4 {
		stored = binary.AppendUvarint(stored, uint64(address-last4))
		last4 = address
	}
	stored = binary.AppendUvarint(stored, uint64(len(g.ipv6)))
	var last6 [16]byte
	for _, address := range g.ipv6 {
		shared := 0
		for shared < len(address) && address[shared] == last6[shared] {
			shared++
		}
		stored = append(append(stored, byte(shared)), address[shared:]...)
		last6 = address
	}
	return stored
}

// readFilter visits a filter's addresses in order, and returns its keys, or nil if it has none.
func readFilter(stored []byte, visit func(netip.Addr)) (*fuse, error) {
	rest, ok := bytes.CutPrefix(stored, []byte(filterMagic))
	r := filterReader{rest: rest, damaged: !ok}

	var number uint32
	for left := r.number(); left > 0 && !r.damaged; left-- {
		number += uint32(r.number())
		visit(netip.AddrFrom4([4]byte{byte(number >> 24), byte(number >> 16), byte(number >> 8), byte(number)}))
	}
	var address [16]byte
	for left := r.number(); left > 0 && !r.damaged; left-- {
		r.fill(address[min(r.number(), uint64(len(address))):])
		visit(netip.AddrFrom16(address))
	}
	if r.number() == 0 && !r.damaged {
		return nil, nil
	}
	return r.keys()
}

type filterReader struct {
	rest    []byte
	damaged bool
}

func (r *filterReader) number() uint64 {
	number, length := binary.Uvarint(r.rest)
	if length <= 0 {
		r.damaged = true
		return 0
	}
	r.rest = r.rest[length:]
	return number
}

func (r *filterReader) fill(target []byte) {
	length := copy(target, r.rest)
	r.rest, r.damaged = r.rest[length:], r.damaged || length < len(target)
}

func (r *filterReader) keys() (*fuse, error) {
	seed, length, count := r.number(), r.number(), r.number()
	// A key has a fingerprint in each of three parts that follow one another.
	size := uint64(len(r.rest) / 4)
	if r.damaged || bits.OnesCount64(length) != 1 || count == 0 || max(length, count) > size || (count+2)*length != size {
		return nil, errDamagedFilter
	}
	keys := &fuse{
		Seed: seed, SegmentLength: uint32(length), SegmentLengthMask: uint32(length - 1),
		SegmentCount: uint32(count), SegmentCountLength: uint32(count * length), Fingerprints: make([]uint32, size),
	}
	_, err := binary.Decode(r.rest, binary.LittleEndian, keys.Fingerprints)
	return keys, err
}
