package value

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// Same reports whether two values are one. A URL without a scheme stands for itself under any, and its user makes no difference.
func (v Value) Same(other Value) bool {
	scheme, otherScheme := v.Scheme(), other.Scheme()
	return v.Kind == other.Kind && (scheme == otherScheme || scheme == "" || otherScheme == "") && v.identity() == other.identity()
}

// Covers reports whether what is said of v holds for the other value too.
//
// A range covers its addresses. A domain covers its subdomains, and the URLs and mail addresses at them.
// An address covers the URLs on it. A URL covers only itself, with any query if it has none.
func (v Value) Covers(other Value) bool {
	if network, ok := v.Prefix(); ok {
		inner, ok := other.Host().Network()
		return ok && network.Bits() <= inner.Bits() && network.Contains(inner.Addr())
	}
	return slices.ContainsFunc(other.Coverers(), v.Same)
}

// Coverers returns the value and all that cover it, nearest first, but for ranges and top-level domains.
func (v Value) Coverers() []Value {
	all := append(make([]Value, 0, 4), v)
	if page, _, hasQuery := strings.Cut(v.Text, "?"); hasQuery && v.Kind == URL {
		all = append(all, Value{Kind: URL, Text: page})
	}
	host := v.Host()
	if host != v {
		all = append(all, host)
	}
	for host.Kind == Domain && strings.Count(host.Text, ".") > 1 {
		_, host.Text, _ = strings.Cut(host.Text, ".")
		all = append(all, host)
	}
	return all
}

// Allowlist is values that are known to be harmless. The nil one is empty.
type Allowlist struct {
	// byText holds a URL under its identity.
	byText map[string][]Value
	ranges map[netip.Prefix]bool
	all    []Value
	// spared is made when it is first needed: only a blocklist asks.
	spared func() spared
}

// NewAllowlist keeps the slice.
func NewAllowlist(values []Value) *Allowlist {
	a := &Allowlist{byText: map[string][]Value{}, ranges: map[netip.Prefix]bool{}, all: values}
	a.spared = sync.OnceValue(func() spared { return newSpared(values) })
	for _, v := range values {
		if network, ok := v.Prefix(); ok {
			a.ranges[network] = true
		}
		a.byText[v.identity()] = append(a.byText[v.identity()], v)
	}
	return a
}

// Values returns the entries. The caller must not change the list.
func (a *Allowlist) Values() []Value {
	if a == nil {
		return nil
	}
	return a.all
}

// Has reports whether the value is itself an entry.
func (a *Allowlist) Has(v Value) bool {
	return a != nil && slices.ContainsFunc(a.byText[v.identity()], v.Same)
}

// Covers reports whether an entry covers the value.
func (a *Allowlist) Covers(v Value) bool { return a.covers(v, true) }

// Excuses reports whether an entry takes the force from an indicator's value, when a value that it covers is seen.
// An allowed domain does not excuse a URL that has a path: a site that all may use can hold one bad page.
func (a *Allowlist) Excuses(indicated, seen Value) bool {
	byDomain := !indicated.HasPath()
	return a.covers(indicated, byDomain) || (seen != indicated && a.covers(seen, byDomain))
}

func (a *Allowlist) covers(v Value, byDomain bool) bool {
	if len(a.Values()) == 0 {
		return false
	}
	if slices.ContainsFunc(v.Coverers(), func(c Value) bool { return (byDomain || c.Kind != Domain) && a.Has(c) }) {
		return true
	}
	network, ok := v.Host().Network()
	for bits := network.Bits(); ok && len(a.ranges) > 0 && bits >= 0; bits-- {
		if a.ranges[netip.PrefixFrom(network.Addr(), bits).Masked()] {
			return true
		}
	}
	return false
}
