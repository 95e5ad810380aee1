package watch

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/custody/custody/internal/testkit/golden"
)

// goldenTexts made testdata/golden/filter-1.
var goldenTexts = []string{
	"a.b.evil.example", "https://files.example/a/b.exe?c=d", "http://front.example", "ann.lee@mail.example", md5, ssdeep,
	"203.0.113.7", "10.0.0.1", "2001:db8::1", "2001:db8::1:2",
}

func filterOf(texts ...string) []byte {
	m := newMatcher(new(Set), true)
	for _, text := range texts {
		m.scan([]byte(text))
	}
	return must(m.filter())
}

func textsInFilter(filter []byte, asked ...string) (texts []string) {
	for _, v := range must(listOf(asked...).InFilter(filter)) {
		texts = append(texts, v.Text)
	}
	return texts
}

func TestAStoredFilterAnswersAsANewOne(t *testing.T) {
	held := []string{
		"a.b.evil.example", "evil.example", "https://files.example/a/b.exe", "http://front.example/", "ann.lee@mail.example", md5, ssdeep,
		"2001:db8::1:0/112", "203.0.113.7", "203.0.0.0/16", "203.0.113.0/24", "10.0.0.1", "2001:db8::1",
	}
	absent := []string{
		"c.evil.example", "https://files.example/a/c.exe", "http://files.example/", "bob@mail.example", sha256,
		"203.0.113.8", "203.0.113.8/29", "10.0.0.0", "255.0.0.0/8", "2001:db8::2", "2001:db9::/32",
	}
	for name, filter := range map[string][]byte{"stored": golden.File(t, "filter-1"), "new": filterOf(goldenTexts...)} {
		if got := textsInFilter(filter, slices.Concat(absent, held)...); !slices.Equal(got, held) {
			t.Errorf("the %s filter holds %q", name, got)
		}
	}
	if got := textsInFilter(filterOf(), held...); got != nil {
		t.Errorf("an empty filter holds %q", got)
	}
}

func TestALargeFilterHoldsItsOwnValuesOnly(t *testing.T) {
	var own, others []string
	for n := range 20_000 {
		own, others = append(own, fmt.Sprintf("own%d.example", n)), append(others, fmt.Sprintf("other%d.example", n))
	}
	filter := filterOf(slices.Concat(own, own)...)
	if got := textsInFilter(filter, slices.Concat(own, others)...); !slices.Equal(got, own) {
		t.Errorf("it holds %d values of %d", len(got), len(own))
	}
	if most := 6 * len(own); len(filter) > most {
		t.Errorf("it has %d bytes, not at most %d", len(filter), most)
	}
}

func TestAFilterThatIsCutShortIsAnError(t *testing.T) {
	filter, list := filterOf(goldenTexts...), listOf("evil.example")
	for length := range len(filter) {
		if _, err := list.InFilter(filter[:length]); !errors.Is(err, errDamagedFilter) {
			t.Errorf("with %d bytes of %d: %v", length, len(filter), err)
		}
	}
}
