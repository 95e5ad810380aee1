package feed

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/custody/custody/internal/intel/value"
)

const noValue = "not an address, a range, a domain, a URL, a mail address or a hash"

// valuesOf reads a line or a cell: one value, a span of addresses, or several values of one kind. It is nil for anything else.
func valuesOf(text string) []value.Value {
	text = unquote(text)
	v := value.Parse(text)
	switch {
	case v.Kind == value.URL && strings.ContainsRune(text, '\t'):
		return several(strings.Fields(text))
	case v.Kind == value.URL:
		// Feeds leave spaces and commas in a URL, so only another scheme begins another one.
		if strings.Count(v.Text, "://") > 1 {
			words := strings.Fields(text)
			if !slices.ContainsFunc(words, func(word string) bool { return value.Parse(unquote(word)).Scheme() == "" }) {
				return several(words)
			}
		}
		return []value.Value{v}
	case v.Kind != "":
		return []value.Value{v}
	}
	if ranges := rangesOfSpan(text); ranges != nil {
		return ranges
	}
	return several(strings.FieldsFunc(value.Refang(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }))
}

// several insists on one kind: beside an address or a hash, a name may be its host or its file, and no indicator.
func several(words []string) (values []value.Value) {
	for _, word := range words {
		v := value.Parse(unquote(word))
		if v.Kind == "" || (values != nil && v.Kind != values[0].Kind) {
			return nil
		}
		values = append(values, v)
	}
	return values
}

// unquote takes off what a spreadsheet or a program's source puts around a value.
func unquote(text string) string {
	text = strings.TrimRight(trim(text), ", \t")
	if last := len(text) - 1; last > 0 && (text[0] == '"' || text[0] == '\'') && strings.IndexByte(text[1:], text[0]) == last-1 {
		return trim(text[1:last])
	}
	return text
}

// rangesOfSpan returns the fewest ranges that make up a span such as 192.0.2.0-192.0.2.9.
func rangesOfSpan(text string) (ranges []value.Value) {
	from, to, _ := strings.Cut(text, "-")
	first, errFirst := netip.ParseAddr(value.Parse(from).Text)
	last, errLast := netip.ParseAddr(value.Parse(to).Text)
	if errFirst != nil || errLast != nil || first.BitLen() != last.BitLen() || first.Zone()+last.Zone() != "" {
		return nil
	}
	for first.IsValid() && first.Compare(last) <= 0 {
		widest := netip.PrefixFrom(first, first.BitLen())
		for widest.Bits() > 0 {
			wider := netip.PrefixFrom(first, widest.Bits()-1)
			if wider.Masked() != wider || last.Less(lastAddress(wider)) {
				break
			}
			widest = wider
		}
		ranges, first = append(ranges, value.Parse(widest.String())), lastAddress(widest).Next()
	}
	return ranges
}

func lastAddress(p netip.Prefix) netip.Addr {
	octets := p.Addr().AsSlice()
	for i := range octets {
		octets[i] |= 0xff >> min(8, max(0, p.Bits()-8*i))
	}
	last, _ := netip.AddrFromSlice(octets)
	return last
}

// plainlyValue is for finding the values in a table. A name such as win.emotet has the form of a domain, but no known suffix.
func plainlyValue(text string) bool {
	values := valuesOf(text)
	if values == nil {
		return false
	}
	host := values[0].Host()
	return host.Kind != value.Domain || values[0].Scheme() != "" || value.HasKnownSuffix(host.Text)
}
