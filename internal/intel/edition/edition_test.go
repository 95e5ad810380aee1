package edition

import (
	"crypto/md5"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/zeebo/xxh3"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/testkit/golden"
)

// carrier keeps lists as the workspace does: by the last decision on each object, and by the withdrawals.
type carrier struct {
	listed map[[2]string]stix.Entry
	dates  map[string]time.Time
	// made counts the objects that comparisons have made, and decided names the entries of the last body that got a decision.
	made    int
	decided []string
}

func newCarrier() *carrier {
	return &carrier{listed: map[[2]string]stix.Entry{}, dates: map[string]time.Time{}}
}

func keyOf(id string) Key { return md5.Sum([]byte(id)) }

// entries reads words such as "a", "a=name", "event@2/a" for a part of that date, and "!a" for a rejected entry.
func (c *carrier) entries(body string) (all []stix.Entry) {
	for index, word := range strings.Fields(body) {
		e := stix.Entry{Index: index}
		if part, rest, found := strings.Cut(word, "/"); found {
			name, date, _ := strings.Cut(part, "@")
			e.Part, e.PartModified, word = name, time.Unix(int64(date[0]), 0), rest
		}
		if id, rejected := strings.CutPrefix(word, "!"); rejected {
			e.ID, e.Rejection = id, &stix.Rejection{Message: "it is noise"}
		} else {
			parts := strings.Split(word, "=")
			e.Fingerprint = int64(xxh3.HashString(word)) | 1
			e.Make = func() *stix.Object {
				c.made++
				object, _ := stix.Parse(fmt.Appendf(nil, `{"type":"tool","id":%q,"name":%q}`, parts[0], parts[len(parts)-1]))
				return object
			}
		}
		all = append(all, e)
	}
	return all
}

func (c *carrier) compare(body string) *Difference {
	comparison, listed := New(keyOf), slices.Collect(maps.Values(c.listed))
	for at, e := range listed {
		comparison.List(Listed{Key: keyOf(e.ID), Part: e.Part, Fingerprint: e.Fingerprint, Version: int64(at + 1)})
	}
	for part, date := range c.dates {
		comparison.Date(part, date)
	}
	for _, e := range c.entries(body) {
		comparison.Add(e)
	}
	d := comparison.Difference(true)
	for _, lacking := range d.Lacking {
		d.Withdraw(lacking.Part, listed[lacking.Version-1].Object)
	}
	return d
}

func (c *carrier) take(body string) *Difference {
	d, entries := c.compare(body), c.entries(body)
	c.decided = nil
	for n := 0; d.Plan.Next(n) < len(entries); n++ {
		e := d.Plan.Made(entries[d.Plan.Next(n)])
		if e.Rejection != nil {
			c.decided = append(c.decided, "!"+e.ID)
			continue
		}
		c.decided, c.listed[[2]string{e.Part, e.ID}], c.dates[e.Part] = append(c.decided, e.ID), e, e.PartModified
	}
	for part, ids := range d.Plan.Withdraw {
		for _, id := range ids {
			delete(c.listed, [2]string{part, id})
		}
	}
	return d
}

func (c *carrier) list() string {
	var names []string
	for name := range c.listed {
		names = append(names, strings.TrimPrefix(name[0]+"/"+name[1], "/"))
	}
	return strings.Join(slices.Sorted(slices.Values(names)), " ")
}

func counts(d *Difference) [4]int { return [4]int{d.Added, d.Changed, d.Unchanged, len(d.Lacking)} }

func TestOnlyWhatChangedIsDecided(t *testing.T) {
	for name, test := range map[string]struct {
		first, next, decided, list string
		counts                     [4]int
	}{
		"nothing":                       {"a b c", "c a b", "", "a b c", [4]int{0, 0, 3, 0}},
		"one of each":                   {"a b c", "a b=x d", "b d", "a b d", [4]int{1, 1, 1, 1}},
		"an object named twice":         {"a a=x b", "a a=x b", "", "a b", [4]int{0, 0, 2, 0}},
		"the earlier of two entries":    {"a a=x b", "a=y a=x b", "a a", "a b", [4]int{0, 1, 1, 0}},
		"a second entry":                {"a b", "a=x a b", "a a", "a b", [4]int{0, 1, 1, 0}},
		"a rejected entry keeps its id": {"a b", "!a b !", "!a !", "a b", [4]int{0, 0, 1, 0}},
		"a newer part":                  {"e@1/a e@1/b f@1/b", "e@2/a f@1/b", "", "e/a f/b", [4]int{0, 0, 2, 1}},
		"an older part":                 {"e@2/a e@2/b", "e@1/a e@1/c", "!a !c", "e/a e/b", [4]int{}},
		"two versions of a part":        {"", "e@2/a e@1/a e@1/b", "a !a !b", "e/a", [4]int{1, 0, 0, 0}},
		"the same object in a new part": {"e@1/a", "e@1/a f@1/a", "a", "e/a f/a", [4]int{1, 0, 1, 0}},
		"an id too long to withdraw":    {"a", "a " + strings.Repeat("b", maxID+1), "!" + strings.Repeat("b", maxID+1), "a", [4]int{0, 0, 1, 0}},
	} {
		c := newCarrier()
		c.take(test.first)
		d := c.take(test.next)
		if decided := strings.Join(c.decided, " "); decided != test.decided || c.list() != test.list || counts(d) != test.counts {
			t.Errorf("%s: decided %q, lists %q, counts %v", name, decided, c.list(), counts(d))
		}
	}
}

func TestAnUnchangedEntryIsNotMade(t *testing.T) {
	c := newCarrier()
	c.take("a b c")
	c.made = 0
	if c.compare("a b=x c"); c.made != 1 {
		t.Errorf("%d objects were made", c.made)
	}
}

func TestADoubtfulEditionIsRefused(t *testing.T) {
	for next, want := range map[string]string{
		"a b":             "",
		"w=a x=b y=c z=d": "",
		"a":               "lacks 3 of the last one's 4",
		"a x y z":         "lacks 3 of the last one's 4",
		"w=a x=a y=a z=a": "lacks 3 of the last one's 4",
		"":                "is empty",
		"! !":             "it is noise",
	} {
		c := newCarrier()
		c.take("a b c d")
		if err := c.compare(next).Doubt(); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v", next, err)
		}
	}
}

func TestAfterAnyEditionTheListIsThatEditionAndItChangesNothingAgain(t *testing.T) {
	dice, c := rand.New(rand.NewPCG(1, 2)), newCarrier()
	for range 2000 {
		var words, ids []string
		for range dice.IntN(12) {
			id := string(rune('a' + dice.IntN(8)))
			words, ids = append(words, fmt.Sprint(id, "=", dice.IntN(2))), append(ids, id)
		}
		body := strings.Join(words, " ")
		c.take(body)
		slices.Sort(ids)
		ids = slices.Compact(ids)
		if c.list() != strings.Join(ids, " ") {
			t.Fatalf("after %q the list is %q", body, c.list())
		}
		if again := c.take(body); counts(again) != [4]int{0, 0, len(ids), 0} || c.decided != nil {
			t.Fatalf("%q again: counts %v, decided %q", body, counts(again), c.decided)
		}
	}
}

func TestAPlanKeepsItsStoredForm(t *testing.T) {
	golden.JSON[Plan](t, "plan", func(plan any) ([]byte, error) { return json.Marshal(plan, json.Deterministic(true)) })
}
