package watch

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/custody/custody/internal/intel/value"
)

const (
	md5    = "0cc175b9c0f1b6a831c399e269772661"
	sha256 = "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"
	ssdeep = "96:s4Ud1Lj96tHHlZDrwciQmA+4uy1I0G4HYuL8N3TzS8QsO/wqWXLcMSx:sF1LjEtHHlZDrJzrhuyZvHYm8tKp"
)

func listOf(texts ...string) *List {
	var values []value.Value
	for _, text := range texts {
		values = append(values, value.Parse(text))
	}
	return NewList(values)
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// meets reports whether a string matches a value, and checks that its filter then lets the value through.
func meets(t *testing.T, watched, text string) bool {
	t.Helper()
	list := listOf(watched)
	m := newMatcher(list.Set(), true)
	m.scan([]byte(text))
	m.endRecord()
	matched := len(must(m.matches(t.Context(), list.Judge))) > 0
	if matched && len(must(list.InFilter(must(m.filter())))) == 0 {
		t.Errorf("the filter lacks %s", watched)
	}
	return matched
}

func TestAStringMeetsTheValuesThatCoverOneOfItsOwn(t *testing.T) {
	for watched, c := range map[string]struct{ met, missed []string }{
		"evil.example": {
			met: []string{
				"evil.example", "A.B.Evil.Example.", "evil.example:8443", "https://cdn.evil.example/x?y", "Ann <ann@evil.example>",
				`\\evil.example\share\a.exe`, "type:  5 evil.example;::ffff:192.0.2.1;", "hxxp://evil[.]example/", "${jndi:ldap://evil.example/a}",
				"接続先はevil.exampleです",
			},
			missed: []string{"notevil.example", "not-evil.example", "evil.example.org", "evil.examples", "https://good.example/evil"},
		},
		"evil.zip":       {met: []string{"evil.zip", "GET http://evil.zip/ 200"}, missed: []string{`C:\Users\ann\evil.zip`, "saved evil.zip"}},
		"bücher.example": {met: []string{"xn--bcher-kva.example", "an www.BÜCHER.example gesendet"}, missed: []string{"cher.example"}},
		"203.0.113.7": {
			met: []string{
				"203.0.113.7", "::ffff:203.0.113.7", "SRC=203.0.113.7 DST=10.0.0.1", "client 203.0.113.7#5353", "http://203.0.113.7:81/a",
				"outside:203.0.113.7/443", "outside:203.0.113.7/22",
			},
			missed: []string{"203.0.113.70", "1203.0.113.7", "1.203.0.113.7", "version 203.0.113.7", "203.0.113.0/24"},
		},
		"198.51.100.0/24": {
			met:    []string{"198.51.100.255", "198.51.100.0/24", "198.51.100.128/25", "ftp://198.51.100.9/"},
			missed: []string{"198.51.101.0", "198.51.100.0/23"},
		},
		"2001:db8::/32": {met: []string{"2001:DB8:0:0:0:0:0:1", "src:2001:db8::1", "http://[2001:db8::1]:80/"}, missed: []string{"2001:db9::1"}},
		"http://files.example/a/b.exe": {
			met:    []string{"HTTP://Files.example:80/a/%62.exe?id=1", "got files.example/a/b.exe."},
			missed: []string{"files.example", "http://files.example/a/B.exe", "https://files.example/a/b.exe", "http://www.files.example/a/b.exe"},
		},
		"https://files.example/get?id=1": {met: []string{"https://files.example/get?id=1#top"}, missed: []string{"https://files.example/get?id=2"}},
		"ann.lee@mail.example":           {met: []string{"from=<Ann.Lee@mail.example>,"}, missed: []string{"joann.lee@mail.example", "mail.example"}},
		md5: {
			met:    []string{"SHA256=" + sha256 + ",MD5=" + strings.ToUpper(md5), `C:\Temp\` + md5 + ".exe"},
			missed: []string{md5 + "00000000", sha256},
		},
		ssdeep: {met: []string{ssdeep, "ssdeep=" + ssdeep}, missed: []string{ssdeep + "A"}},
	} {
		for _, text := range slices.Concat(c.met, c.missed) {
			if got := meets(t, watched, text); got != slices.Contains(c.met, text) {
				t.Errorf("%q meets %s: %v", text, watched, got)
			}
		}
	}
}

func TestARecordCountsOnceForEachValue(t *testing.T) {
	list := listOf("203.0.113.7", "evil.example", "a.evil.example")
	m := newMatcher(list.Set(), false)
	var candidates []bool
	for _, record := range [][]string{
		{"b.evil.example", "http://c.evil.example/", "b.evil.example"},
		{"good.example"},
		{"a.evil.example 203.0.113.7"},
		{"b.evil.example"},
	} {
		for _, text := range record {
			m.scan([]byte(text))
		}
		candidates = append(candidates, m.endRecord())
	}
	got := fmt.Sprint(candidates)
	for _, match := range must(m.matches(t.Context(), list.Judge)) {
		got += fmt.Sprint(" ", match.Text, match.candidates)
	}
	if want := "[true false true true] evil.example[0 1 2] a.evil.example[1] 203.0.113.7[1]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAStringOfOneRepeatedPieceTakesLinearTime(t *testing.T) {
	for _, piece := range []string{"a.", "a.bc/", "a-b.", "1:", "a:", "::1 ", "@", "a@b.cd", "://", "(", "ü", "ü.de ", "%61", "0", "::ffff:1.2.3.4/8 "} {
		text := strings.Repeat(piece, 1<<20/len(piece))
		s, start := scanner{set: new(Set)}, time.Now()
		// Each takes milliseconds, and would take many minutes if it were quadratic.
		if s.mayMatch(text) || time.Since(start) > time.Minute {
			t.Errorf("%q: hit %v after %v", piece, s.hit, time.Since(start))
		}
	}
}

func TestOrdinaryStringsCostNoAllocation(t *testing.T) {
	m := newMatcher(listOf("evil.example", "198.51.100.0/24").Set(), false)
	var texts [][]byte
	for _, text := range []string{
		"2026-03-01T10:20:30.123Z", "192.0.2.1", "2001:db8::1", "00:1a:2b:3c:4d:5e", "https://my-cdn.good.example/a%20b?c=d", "ann@good.example",
		`"C:\Program Files (x86)\App\app.exe" [System.Convert]::FromBase64String`, "{5770385F-C22A-43E0}", "[INFO] MD5=" + md5, `C:\Users\Jörg\a.dll`,
	} {
		texts = append(texts, []byte(text))
	}
	record := reader(`{"host":"good.example","uri":"/a"}`).Next()
	if n := testing.AllocsPerRun(10, func() {
		clear(m.scanner.recent[:])
		for _, text := range texts {
			m.scan(text)
		}
		m.scanSplitURLs(record)
		m.endRecord()
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestASetKeepsItsValuesWhileMoreAreAdded(t *testing.T) {
	set := listOf("evil.example", "198.51.100.0/24").Set()
	var adding sync.WaitGroup
	adding.Go(func() {
		for n := range 2000 {
			set.Add(slices.Values(listOf(fmt.Sprintf("n%d.example", n), fmt.Sprintf("2001:db8:%x::/48", n)).values))
		}
	})
	s := scanner{set: set}
	for range 2000 {
		if !s.mayMatch("evil.example") || !s.mayMatch("198.51.100.1") {
			t.Error("a value was lost")
			break
		}
	}
	adding.Wait()
	for n := range 2000 {
		if !s.mayMatch(fmt.Sprintf("n%d.example", n)) || !s.mayMatch(fmt.Sprintf("2001:db8:%x::1", n)) {
			t.Fatalf("the values %d were not added", n)
		}
	}
}
