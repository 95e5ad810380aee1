package value

import (
	"crypto/sha256"
	"net/netip"
	"strings"
)

// The bytes that divide a key. Those that end a host sort before any byte of a name.
const (
	endOfHost, markURL, markEmail  = 0, 1, 2
	hashedKey, addressKey, nameKey = 3, 4, 5
	hashedBytes                    = 12
)

// AppendKey appends what an index holds the value under. Keys sort so that all that a range or a domain covers
// lies in its [Value.Span]. A URL has one key under every scheme.
func (v Value) AppendKey(key []byte) []byte {
	if v.Kind == "" && !strings.ContainsFunc(v.Text, func(r rune) bool { return r > 0x7f || !isLabelByte(byte(r)) }) {
		v.Kind = Domain // a host may have one label, where an indicator says that it is one
	}
	switch host := v.Host(); {
	case host.Kind == IP:
		network, ok := host.Network()
		if !ok {
			return appendHashed(append(key, hashedKey), v.Text)
		}
		key = appendNetwork(key, network.Addr(), network.Bits())
	case host.Kind == Domain && len(host.Text) <= maxHostBytes:
		key = appendReversed(append(key, nameKey), host.Text)
	default:
		return appendHashed(append(key, hashedKey), v.Text)
	}
	switch v.Kind {
	case URL:
		return appendHashed(append(key, markURL), v.identity())
	case Email:
		return appendHashed(append(key, markEmail), v.Text)
	}
	return append(key, endOfHost)
}

// Span returns the bounds of the keys of all that the value covers, its own first. High is exclusive.
// A URL's span is only itself.
func (v Value) Span(prefix []byte) (low, high []byte) {
	prefix = prefix[:len(prefix):len(prefix)]
	low = v.AppendKey(prefix)
	if network, ok := v.Network(); ok {
		return low, appendNetwork(prefix, lastAddress(network), 0xff)
	}
	if v.Kind == Domain && len(v.Text) <= maxHostBytes {
		return low, append(low[:len(low)-1:len(low)-1], 0xff)
	}
	return low, append(low[:len(low):len(low)], 0)
}

// appendNetwork puts the length last, so that a wider range sorts before the narrower ones that start with it.
func appendNetwork(key []byte, first netip.Addr, bits int) []byte {
	key = append(key, addressKey, byte(first.BitLen()))
	return append(append(key, first.AsSlice()...), byte(bits))
}

func lastAddress(network netip.Prefix) netip.Addr {
	bytes := network.Addr().AsSlice()
	for bit := network.Bits(); bit < 8*len(bytes); bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(bytes)
	return last
}

// appendReversed writes www.bad.example as "example.bad.www.".
func appendReversed(key []byte, host string) []byte {
	for end := len(host); end >= 0; {
		dot := strings.LastIndexByte(host[:end], '.')
		key, end = append(append(key, host[dot+1:end]...), '.'), dot
	}
	return key
}

func appendHashed(key []byte, text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return append(key, sum[:hashedBytes]...)
}
