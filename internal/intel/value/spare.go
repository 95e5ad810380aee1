package value

import (
	"cmp"
	"net/netip"
	"slices"
	"sort"
)

// spared is what no block may reach: the allowlist's entries, and the addresses that the internet does not route.
type spared struct {
	// under holds, by the identity of each value that covers an entry, those values.
	under map[string][]Value
	// networks are sorted, each before those inside it.
	networks []netip.Prefix
}

var onlyUnrouted = newSpared(nil)

func newSpared(allowed []Value) spared {
	s := spared{under: map[string][]Value{}, networks: slices.Clone(unrouted)}
	for _, entry := range allowed {
		if network, ok := entry.Host().Network(); ok {
			s.networks = append(s.networks, network)
		}
		for _, coverer := range entry.Coverers()[1:] {
			if known := s.under[coverer.identity()]; !slices.Contains(known, coverer) {
				s.under[coverer.identity()] = append(known, coverer)
			}
		}
	}
	slices.SortFunc(s.networks, byFirstAddress)
	return s
}

func byFirstAddress(a, b netip.Prefix) int {
	return cmp.Or(a.Addr().Compare(b.Addr()), a.Bits()-b.Bits())
}

// Spare says whether a live value can be blocked whole, without blocking anything allowed or reserved.
// If it cannot and is a range, rest is the fewest ranges that hold all of it that can.
func (a *Allowlist) Spare(v Value) (rest []Value, whole bool) {
	s := onlyUnrouted
	if a != nil {
		s = a.spared()
	}
	network, isRange := v.Prefix()
	if !isRange {
		return nil, len(s.under) == 0 || !slices.ContainsFunc(s.under[v.identity()], v.Same)
	}
	if len(within(network, s.networks)) == 0 {
		return nil, true
	}
	return appendUnspared(nil, network, s.networks), false
}

// within returns those of the sorted networks that lie in a range.
func within(outer netip.Prefix, networks []netip.Prefix) []netip.Prefix {
	first, _ := slices.BinarySearchFunc(networks, outer, byFirstAddress)
	networks = networks[first:]
	return networks[:sort.Search(len(networks), func(i int) bool { return !outer.Contains(networks[i].Addr()) })]
}

// appendUnspared halves a range until each part is spared whole, or not at all.
func appendUnspared(rest []Value, network netip.Prefix, spared []netip.Prefix) []Value {
	switch spared = within(network, spared); {
	case len(spared) == 0 && network.IsSingleIP():
		return append(rest, Value{Kind: IP, Text: network.Addr().String()})
	case len(spared) == 0:
		return append(rest, Value{Kind: IP, Text: network.String()})
	case spared[0] == network:
		return rest
	}
	lower := netip.PrefixFrom(network.Addr(), network.Bits()+1)
	upper := netip.PrefixFrom(lastAddress(lower).Next(), lower.Bits())
	return appendUnspared(appendUnspared(rest, lower, spared), upper, spared)
}
