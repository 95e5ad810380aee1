package outbound

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Allowance lets one tenant's calls reach a range that is not public.
type Allowance struct {
	Range netip.Prefix
	// Tenant is empty if the text named none.
	Tenant string
}

// UnmarshalText reads RANGE[@TENANT]. A bare address is a range of one.
func (a *Allowance) UnmarshalText(text []byte) error {
	written, tenant, hasTenant := strings.Cut(string(text), "@")
	written, tenant = strings.TrimSpace(written), strings.TrimSpace(tenant)
	if address, err := netip.ParseAddr(written); err == nil {
		written = fmt.Sprintf("%s/%d", address, address.BitLen())
	}
	prefix, err := netip.ParsePrefix(written)
	if err != nil || hasTenant && tenant == "" {
		return fmt.Errorf("%q is not RANGE or RANGE@TENANT, where RANGE is an address or a range such as 10.1.0.0/16", text)
	}
	if address := prefix.Masked().Addr(); address.Is4In6() {
		prefix = netip.PrefixFrom(address.Unmap(), prefix.Bits()-96)
	}
	*a = Allowance{Range: prefix.Masked(), Tenant: tenant}
	return nil
}

var (
	globalUnicast = netip.MustParsePrefix("2000::/3")
	// nat64 holds an IPv4 address in its last four bytes, to which a gateway passes the call.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")

	notPublic = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this network
		netip.MustParsePrefix("10.0.0.0/8"),       // private
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT
		netip.MustParsePrefix("127.0.0.0/8"),      // loopback
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("169.254.0.0/16"),   // link-local, with the clouds' metadata services
		netip.MustParsePrefix("172.16.0.0/12"),    // private
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
		netip.MustParsePrefix("192.168.0.0/16"),   // private
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("224.0.0.0/3"),      // multicast, reserved and broadcast
		netip.MustParsePrefix("2001::/23"),        // protocol assignments, with Teredo
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("2002::/16"),        // 6to4
		netip.MustParsePrefix("3fff::/20"),        // documentation
	}
)

// check refuses an address that is neither public nor in an allowed range.
func check(address netip.Addr, allowed []netip.Prefix) error {
	address = address.Unmap().WithZone("")
	if isPublic(address) || within(address, allowed) {
		return nil
	}
	return Failf("%s is not a public address: Custody calls it only if --outbound-allow names it for this tenant", address)
}

func isPublic(address netip.Addr) bool {
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return (address.Is4() || globalUnicast.Contains(address)) && !within(address, notPublic)
}

func within(address netip.Addr, ranges []netip.Prefix) bool {
	return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(address) })
}
