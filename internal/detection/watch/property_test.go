package watch

import (
	"errors"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/value"
)

var (
	cores = []string{
		"evil.example", "A.b-c.Evil.COM", "_srv._tcp.x.org", "www.evil.zip", "evil.sh", "a.co.uk", "x.exe", "intranet", "bücher.example", "例え.jp",
		"203.0.113.7", "1.2.3.4", "198.51.100.0/24", "2001:db8::1", "::ffff:1.2.3.4", "2001:db8:0:1:2:3:4:5", "[2001:db8::2]", "dead::",
		"http://evil.example/a/b.php?c=d", "ann.lee+x@evil.example", md5, strings.ToUpper(sha256), "T1" + sha256 + "abcdef", ssdeep, "3:ab:cdef",
	}
	joints = []string{
		"", " ", " ", ".", "..", "-", "-", "_", "/", "/", ":", "::", "@", "://", "http://", "hxxps://", "ftp://u:p@", "mailto:", ":80", ":8080", "/24",
		"?", "#", "&", "=", ",", ";", "(", ")", "[", "]", "{", "}", "'", `"`, "<", ">", "|", `\`, "*", "!", "%", "%2F", "%61", "+", "~", "$",
		"[.]", " [dot] ", "(at)", "[:]", `\.`, "。", "ü", "語", "\u00a0", "\xff", "\n", "a", "Z", "1", "com", ".exe", "version ", "src:", "/Path/x.html",
	}
)

// randomText joins values with what logs put around them, and with much that they do not.
func randomText(dice *rand.Rand) string {
	var text strings.Builder
	for range 1 + dice.IntN(7) {
		from := joints
		if dice.IntN(5) < 2 {
			from = cores
		}
		text.WriteString(from[dice.IntN(len(from))])
	}
	return text.String()
}

// coverersOf returns all that could be an indicator of a text's values.
func coverersOf(text string) (all []value.Value) {
	for seen := range valuesOf(text) {
		for _, coverer := range seen.Coverers() {
			if value.Parse(coverer.Text).Kind == coverer.Kind {
				all = append(all, coverer)
			}
		}
		if network, ok := seen.Host().Network(); ok {
			all = append(all, value.Parse(netip.PrefixFrom(network.Addr(), network.Bits()*3/4).String()))
		}
	}
	return all
}

// checkText holds a matcher and its filter to [value.Value.Covers]. Each value is watched alone, so that no other's key helps it.
func checkText(t *testing.T, m *matcher, text string, others []value.Value) {
	for _, watched := range append(coverersOf(text), others...) {
		want := slices.ContainsFunc(slices.Collect(valuesOf(text)), watched.Covers)
		list := NewList([]value.Value{watched})
		*m = matcher{places: map[value.Value]int32{}, remembered: map[string][]int32{}} // a new one for each would take most of the time
		m.scanner.set, m.scanner.gathered = list.Set(), new(gathered)
		m.scan([]byte(text))
		m.endRecord()
		if got := len(must(m.matches(t.Context(), list.Judge))) > 0; got != want {
			t.Errorf("%q meets %s: %v", text, watched.Text, got)
		} else if want && len(must(list.InFilter(must(m.filter())))) == 0 {
			t.Errorf("the filter of %q lacks %s", text, watched.Text)
		}
	}
}

func setting(name string, otherwise uint64) uint64 {
	if number, err := strconv.ParseUint(os.Getenv(name), 10, 64); err == nil {
		return number
	}
	return otherwise
}

func TestTheScannerMissesNothingThatPackageValueFinds(t *testing.T) {
	seed := setting("CUSTODY_TEST_SEED", 1)
	dice, m := rand.New(rand.NewPCG(seed, 0)), new(matcher)
	for range 1000 * setting("CUSTODY_TEST_ROUNDS", 5) {
		checkText(t, m, randomText(dice), coverersOf(cores[dice.IntN(len(cores))]))
	}
}

func FuzzAnyTextGivesAFilter(f *testing.F) {
	for _, core := range cores {
		f.Add([]byte(core))
	}
	f.Add(filterOf(goldenTexts...))
	list := listOf("evil.example", "198.51.100.0/24")
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := list.InFilter(filterOf(string(text))); err != nil {
			t.Error(err)
		}
		if _, err := list.InFilter(text); err != nil && !errors.Is(err, errDamagedFilter) {
			t.Error(err)
		}
	})
}
