package value

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func parseAll(texts string) (values []Value) {
	for text := range strings.FieldsSeq(texts) {
		values = append(values, Parse(text))
	}
	return values
}

func TestABlockSparesWhatIsAllowedOrReserved(t *testing.T) {
	allowed := NewAllowlist(parseAll(`cdn.shared.example https://docs.example/a?id=1 boss@mail.example
		198.51.100.64/26 http://203.0.113.9/status 2001:db8::1`))
	for _, c := range []struct {
		value, rest string
		whole       bool
	}{
		{"shared.example", "", false},
		{"bad.shared.example", "", true},
		{"docs.example", "", false},
		{"mail.example", "", false},
		{"https://docs.example/a", "", false},
		{"docs.example/a", "", false},
		{"http://docs.example/a", "", true},
		{"https://cdn.shared.example/bad.exe", "", true},
		{"203.0.113.9", "", false},
		{"203.0.113.10", "", true},
		{"203.0.113.8/30", "203.0.113.8 203.0.113.10/31", false},
		{"198.51.100.0/24", "198.51.100.0/26 198.51.100.128/25", false},
		{"192.0.2.0/24", "", true},
		{"192.0.0.0/22", "192.0.1.0/24 192.0.2.0/23", false},
		{"2001:db8::/126", "2001:db8:: 2001:db8::2/127", false},
	} {
		if rest, whole := allowed.Spare(Parse(c.value)); whole != c.whole || !slices.Equal(rest, parseAll(c.rest)) {
			t.Errorf("%s: whole %t with the rest %v, want %t with %q", c.value, whole, rest, c.whole, c.rest)
		}
	}
	var none *Allowlist
	if rest, whole := none.Spare(Parse("172.0.0.0/11")); whole || !slices.Equal(rest, parseAll("172.0.0.0/12")) {
		t.Errorf("without an allowlist: whole %t with the rest %v", whole, rest)
	}
}

func TestASplitRangeHoldsEachAddressThatIsNotAllowedOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var entries []Value
		for range 1 + random.IntN(6) {
			entries = append(entries, Parse(fmt.Sprintf("198.51.100.%d/%d", random.IntN(256), 25+random.IntN(8))))
		}
		allowed := NewAllowlist(entries)
		rest, _ := allowed.Spare(Parse("198.51.100.0/24"))
		for n := range 256 {
			address, blocks := Parse(fmt.Sprint("198.51.100.", n)), 0
			for _, part := range rest {
				if part.Covers(address) {
					blocks++
				}
			}
			if blocks > 1 || (blocks == 0) != allowed.Covers(address) {
				t.Fatalf("with %v allowed, %d of %v block %s", entries, blocks, rest, address.Text)
			}
		}
	}
}
