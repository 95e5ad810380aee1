package sigma

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// compile turns one of a field's values into its query.
func (m modifiers) compile(value *yaml.Node) (query, error) {
	switch {
	case value.Kind != yaml.ScalarNode:
		return nil, errors.New("a value must be text, a number, a boolean or null")
	case !strings.HasPrefix(value.Tag, "!!"):
		return nil, fmt.Errorf("YAML reads %.40s as a tag: put the value in quotes", value.Tag)
	case isNull(value):
		if m.field == anyField || m.kind != "" || m.position != "" || len(m.transforms) > 0 {
			return nil, errors.New("null needs a field without modifiers")
		}
		return null{m.field}, nil
	}
	var test matcher
	var err error
	switch m.kind {
	case "":
		return m.text(value)
	case "exists":
		return m.existence(value.Value)
	case "fieldref":
		return m.reference(value.Value)
	case "re":
		matchers, err := regexMatchers(value.Value, m.flags)
		return search{m.field, matchers}, err
	case "cidr":
		test, err = networkMatcher(value.Value)
	default:
		test, err = comparisonMatcher(m.kind, value.Value)
	}
	return search{m.field, []matcher{test}}, err
}

func (m modifiers) text(value *yaml.Node) (query, error) {
	variants := []pattern{parsePattern(value.Value)}
	if isNumber := value.Tag == "!!int" || value.Tag == "!!float"; isNumber && m.position == "" {
		if plain := decimal(value.Value); plain != value.Value {
			variants = append(variants, parsePattern(plain))
		}
	}
	variants, err := transform(variants, m.transforms)
	if err != nil {
		return nil, err
	}
	position := m.position
	if m.field == anyField && position == "" {
		position = "contains"
	}
	s := search{field: m.field}
	for _, p := range variants {
		test, err := p.at(position).matcher(m.cased)
		if err != nil {
			return nil, err
		}
		s.matchers = append(s.matchers, test)
	}
	return s, nil
}

func (m modifiers) existence(value string) (query, error) {
	switch fold(value) {
	case "true", "yes":
		return exists{m.field}, nil
	case "false", "no":
		return not{exists{m.field}}, nil
	}
	return nil, errors.New("the value must be true or false")
}

func (m modifiers) reference(value string) (query, error) {
	name := parsePattern(value)
	if !name.plain() || value == anyField || len(value) > maxFieldName {
		return nil, errors.New("the value must be a field's name, without wildcards")
	}
	r := reference{m.field, string(name), m.cased, func(value, other string) bool { return value == other }}
	switch m.position {
	case "contains":
		r.compare = strings.Contains
	case "startswith":
		r.compare = strings.HasPrefix
	case "endswith":
		r.compare = strings.HasSuffix
	}
	return r, nil
}

func networkMatcher(value string) (matcher, error) {
	network, err := netip.ParsePrefix(value)
	if err != nil {
		address, err := netip.ParseAddr(value)
		if err != nil {
			return matcher{}, fmt.Errorf("%s is not a CIDR range", quote(value))
		}
		network = netip.PrefixFrom(address, address.BitLen())
	}
	return matcher{matches: func(c *cell) bool {
		address, err := netip.ParseAddr(c.text)
		return err == nil && (network.Contains(address.WithZone("")) || network.Contains(address.Unmap()))
	}}, nil
}

func comparisonMatcher(operator, value string) (matcher, error) {
	limit, ok := parseNumber(value)
	if !ok {
		return matcher{}, fmt.Errorf("%s is not a number", quote(value))
	}
	below, above, equal := operator[0] == 'l', operator[0] == 'g', strings.HasSuffix(operator, "e")
	return matcher{matches: func(c *cell) bool {
		n, ok := parseNumber(c.text)
		return ok && (below && n < limit || above && n > limit || equal && n == limit)
	}}, nil
}

func parseHex(text string) (uint64, bool) {
	if !strings.HasPrefix(text, "0x") && !strings.HasPrefix(text, "0X") {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:], 16, 64)
	return n, err == nil
}

func parseNumber(text string) (float64, bool) {
	if n, ok := parseHex(text); ok {
		return float64(n), true
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// decimal spells a number plainly, so that 0x10, 16.0 and 1.6e1 are all 16. A whole decimal keeps its digits, however many.
func decimal(number string) string {
	if n, ok := parseHex(number); ok {
		return strconv.FormatUint(n, 10)
	}
	if n, ok := parseNumber(number); ok && strings.ContainsAny(number, ".eE") {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return number
}
