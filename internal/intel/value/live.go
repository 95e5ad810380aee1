package value

import (
	"net/netip"
	"slices"
	"time"
)

// Reason is why an indicator's value is not live. The empty one says that it is.
type Reason string

// The reasons, in the order in which they are given when several hold.
const (
	Retracted   Reason = "retracted"
	Revoked     Reason = "revoked"
	Benign      Reason = "benign"
	Expired     Reason = "expired"
	NotYetValid Reason = "not_yet_valid"
	Withdrawn   Reason = "withdrawn"
	Allowed     Reason = "allowed"
	Reserved    Reason = "reserved"
	Unproven    Reason = "unproven"
)

// Indicated is an actionable value, with all that its indicator and the workspace say about its force.
type Indicated struct {
	Value
	Retracted, Revoked, Benign, Withdrawn, Unproven bool
	// A zero time is no bound.
	From, Until time.Time
}

// Reason says why the value is not live at a time, when a value that it covers is seen. Pass the value itself if none is.
func (i Indicated) Reason(seen Value, allowed *Allowlist, now time.Time) Reason {
	switch {
	case i.Retracted:
		return Retracted
	case i.Revoked:
		return Revoked
	case i.Benign:
		return Benign
	case !i.Until.IsZero() && !i.Until.After(now):
		return Expired
	case i.From.After(now):
		return NotYetValid
	case i.Withdrawn:
		return Withdrawn
	case allowed.Excuses(i.Value, seen):
		return Allowed
	case i.IsReserved():
		return Reserved
	case i.Unproven:
		return Unproven
	}
	return ""
}

// unrouted are the ranges that the internet does not route, less those for documentation.
var unrouted = func() (ranges []netip.Prefix) {
	for _, text := range []string{
		"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24",
		"192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/4", "240.0.0.0/4",
		"::/127", "64:ff9b:1::/48", "100::/64", "fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8",
	} {
		ranges = append(ranges, netip.MustParsePrefix(text))
	}
	return ranges
}()

// emptyHashes are the MD5, SHA-1, SHA-224, SHA-256, SHA-384, SHA-512 and ssdeep of no bytes.
var emptyHashes = []string{
	"d41d8cd98f00b204e9800998ecf8427e",
	"da39a3ee5e6b4b0d3255bfef95601890afd80709",
	"d14a028c2a3a2bc9476102bb288234c415a2b01f828ea62ac5b3e42f",
	"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
	"38b060a751ac96384cd9327eb1b1e36a21fdb71114be07434c0cc7bf63f6e1da274edebfe76f65fbd51ad2f14898b95b",
	"cf83e1357eefb8bdf1542850d66d8007d620e4050b5715dc83f4a921d36ce9ce47d0d13c5d85f2b0ff8318d2877eec2f63b931bd47417a81a538327af927da3e",
	"3::",
}

// IsReserved reports whether acting on the value could only do harm: it is an address that the internet does not route,
// a range wider than /8 (in IPv6, /16), a public suffix, or the hash of nothing.
func (v Value) IsReserved() bool {
	network, ok := v.Network()
	if !ok {
		return v.IsPublicSuffix() || (v.Kind == Hash && slices.Contains(emptyHashes, v.Text))
	}
	widest := 16
	if network.Addr().Is4() {
		widest = 8
	}
	return network.Bits() < widest || slices.ContainsFunc(unrouted, func(r netip.Prefix) bool {
		return r.Bits() <= network.Bits() && r.Contains(network.Addr())
	})
}

// Ending returns the value with an end no later than a time, if there is one.
func (i Indicated) Ending(at *time.Time) Indicated {
	if at != nil && (i.Until.IsZero() || at.Before(i.Until)) {
		i.Until = *at
	}
	return i
}
