package blocklist

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/intel/value"
)

// rpzHeader has a fixed serial, so that the same values are always the same bytes. Names are relative: the zone may have any name.
const rpzHeader = "$TTL 300\n@ SOA localhost. hostmaster.localhost. 1 3600 600 604800 300\n@ NS localhost.\n"

// longestRPZName leaves room for "*." and a zone's name of 63 bytes. One name past the 253 bytes of DNS would fail the whole zone.
const longestRPZName = 253 - len("*.") - len(".") - 63

func rpzEntry(lines []byte, v value.Value) []byte {
	if network, ok := v.Network(); ok {
		return append(lines, rpzNetwork(network)+".rpz-ip CNAME .\n"...)
	}
	// A name that ends in rpz-ip or its kin would be read as a rule about addresses or name servers.
	isTrigger := strings.HasPrefix(v.Text[strings.LastIndexByte(v.Text, '.')+1:], "rpz-")
	if isTrigger || len(v.Text) > longestRPZName || strings.Trim(v.Text, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return lines
	}
	return append(lines, v.Text+" CNAME .\n*."+v.Text+" CNAME .\n"...)
}

// rpzNetwork gives the length, and then the parts of the address from the last. In IPv6, "zz" stands for "::".
func rpzNetwork(network netip.Prefix) string {
	address := strings.Replace(network.Addr().String(), "::", ":zz:", 1)
	labels := append(strings.FieldsFunc(address, func(r rune) bool { return r == '.' || r == ':' }), strconv.Itoa(network.Bits()))
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}
