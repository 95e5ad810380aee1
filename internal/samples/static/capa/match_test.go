package capa

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

func ruleText(meta, statement string) string {
	return fmt.Sprintf("rule: {meta: {%s}, features: [%s]}\n---\n", meta, statement)
}

func mustParse(t testing.TB, texts ...string) *Rules {
	t.Helper()
	rules, err := parse([]byte(strings.Join(texts, "")))
	if err != nil {
		t.Fatal(err)
	}
	return indexRules(rules)
}

func program() Features {
	return Features{
		Format: "pe", OS: "windows", Arch: "amd64",
		Imports:  map[string][]string{"KERNEL32.dll": {"CreateFileW", "Sleep"}, "ws2_32.dll": {"ord9", "#4"}},
		Exports:  []string{"Install"},
		Sections: []string{".text", ".data", ".data"},
		Strings:  []string{"Hello, world", `C:\Temp\Report.TXT`, "key = value", "Hello again"},
	}
}

// Each statement is put to a rule as it is and under not, which tells no from unknown.
func TestStatements(t *testing.T) {
	others := ruleText("name: sleeps, namespace: time/wait/sleep, lib: true, scope: file", "import: Sleep") +
		ruleText("name: naps, namespace: internal/time, scope: function", "api: Sleep") +
		ruleText("name: beeps, namespace: sound, scope: function", "api: Beep") +
		ruleText("name: traced, scopes: {static: unsupported}", "api: Sleep")
	for want, statements := range map[truth][]string{
		yes: {
			`api: CreateFile`, `api: CreateFileW`, `api: kernelbase.CreateFile`, `api: Sleep = wait`, `api: ws2_32.#9`,
			`import: kernel32.CreateFile`, `import: Kernel32.Sleep`, `import: Sleep`, `import: ws2_32.#4`,
			`export: Install`, `section: .text`, `format: pe`, `os: windows`, `os: any`, `arch: amd64`,
			`string: "Hello, world"`, `string: key = value`, `{string: Hello again, description: a greeting}`,
			`substring: "lo, wor"`, `substring: TX`, `string: /^Hello.*d$/`, `string: '/\\temp\\report/i'`,
			`string: /(absent|again)\Z/`, `string: "/Hel{,2}o/"`, `string: /\u0048ello/`, `string: '/^\w:/'`,
			`string: '/(absent)?again/'`, `string: /absent|y/`,
			`and: [description: both, api: Sleep, export: Install]`, `or: [number: 1, api: Sleep]`,
			`2 or more: [api: Sleep, api: Beep, export: Install]`, `optional: [api: Beep]`, `not: [api: Beep]`,
			`count(section(.data)): 2`, `count(section(.data)): "(1, 0x3)"`, `count(section(.text)): 1 or fewer`,
			`count(api(Sleep)): 1 or more`, `count(api(Beep)): 0`, `count(string(/Hello/)): 2 or more`,
			`match: sleeps`, `match: time/wait`, `match: time`, `count(match(sleeps)): 1 or more`,
		},
		likely: {
			`match: naps`, `match: internal`, `and: [match: naps, api: Sleep]`, `count(match(naps)): 1 or more`,
			`function: [api: Sleep]`, `basic block: [not: [api: Beep]]`, `instruction: [api: Sleep, os: windows]`,
		},
		no: {
			`api: CreateFileA`, `api: Create`, `api: oleaut32.#9`, `import: user32.Sleep`, `import: Install`,
			`export: install`, `section: .tex`, `format: elf`, `format: dotnet`, `os: linux`, `arch: i386`,
			`string: "Hello, worl"`, `string: "hello, world"`, `substring: "LO, WOR"`, `string: /^world/`,
			`string: '/\\temp\\report/'`, `string: /world.*Temp/`, `string: '/^\d:/'`,
			`and: [number: 1, api: Beep]`, `or: [api: Beep, export: Remove]`, `not: [api: Sleep]`,
			`2 or more: [api: Sleep, api: Beep, export: Remove]`, `3 or more: [api: Sleep]`,
			`count(section(.data)): 3 or more`, `count(section(.data)): 1 or fewer`, `count(api(Beep)): 2`,
			`match: beeps`, `match: sound`, `count(match(beeps)): 1`, `function: [api: Beep]`,
		},
		unknown: {
			`number: 0x10 = size`, `"operand[1].offset": 4`, `characteristic: loop`, `bytes: 01 02`, `com/class: Shell`,
			`api: "System.IO.File::Delete"`, `string: abc`, `string: "two\nlines"`,
			`string: '/Hello(?! again)/'`, `string: /(l)\1/`, `string: '/(?<=H)ello/'`,
			`and: [number: 1, api: Sleep]`, `or: [number: 1, api: Beep]`, `2 or more: [api: Sleep, mnemonic: xor]`,
			`count(api(Sleep)): 2 or more`, `count(basic blocks): 0`, `count(mnemonic(xor)): 2 or fewer`,
			`match: missing`, `match: time/wai`, `match: traced`, `call: [api: Sleep]`, `function: [not: [api: Sleep]]`,
		},
	} {
		for _, statement := range statements {
			rules := mustParse(t, others, ruleText("name: is, scope: file", statement),
				ruleText("name: not, scope: file", "not: ["+statement+"]"))
			expected := map[truth][]Match{
				yes:     {{Rule: "is", Attack: []string{}}},
				likely:  {{Rule: "is", Attack: []string{}, Approximate: true}},
				no:      {{Rule: "not", Attack: []string{}}},
				unknown: {},
			}[want]
			if got := rules.Match(program()); !reflect.DeepEqual(got, expected) {
				t.Errorf("%s: got %v, want %v", statement, got, expected)
			}
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range []struct {
		statement string
		file      Features
		want      bool
	}{
		{"api: fork", Features{Format: "elf", Imports: map[string][]string{"*": {"fork@GLIBC_2.2.5"}}}, true},
		{"api: fork", Features{Format: "elf", Imports: map[string][]string{"*": {"forkW"}}}, false},
		{"api: fork", Features{Format: "macho", Imports: map[string][]string{"*": {"_fork"}}}, true},
		{"format: dotnet", Features{Format: "pe", Imports: map[string][]string{"mscoree.dll": {"_CorExeMain"}}}, true},
		{"not: [api: fork]", Features{}, false},
		{"not: [os: linux]", Features{}, false},
		{"not: [os: android]", Features{OS: "linux"}, false},
	} {
		if got := mustParse(t, ruleText("name: r", c.statement)).Match(c.file); (len(got) == 1) != c.want {
			t.Errorf("%s on %v: got %v", c.statement, c.file, got)
		}
	}
}

func names(matches []Match) []string {
	var names []string
	for _, m := range matches {
		names = append(names, m.Rule)
	}
	return names
}

func TestCyclesMatchOnlyWithEvidence(t *testing.T) {
	rules := mustParse(t,
		ruleText("name: a", "or: [match: b, api: Sleep]"), ruleText("name: b", "match: a"),
		ruleText("name: c", "match: d"), ruleText("name: d", "match: c"),
		ruleText("name: liar", "not: [match: liar]"))
	if got := names(rules.Match(program())); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %v", got)
	}
}

func TestMatchesShareNothing(t *testing.T) {
	rules := mustParse(t, ruleText(`name: r, namespace: n/m, att&ck: ["B::C [T1059.004]", "A [T1027]", "D [T1027]"]`,
		"string: /hello/i"))
	want := []Match{{"r", "n/m", []string{"T1027", "T1059.004"}, true}}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			got := rules.Match(program())
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
				return
			}
			got[0].Attack[0] = "changed"
			if got := rules.Match(Features{}); len(got) != 0 {
				t.Errorf("an empty file matched %v", got)
			}
		})
	}
	wg.Wait()
}

// FuzzRules checks that whatever parses can be handed on and matched, and that
// the index finds what trying every string finds.
func FuzzRules(f *testing.F) {
	for _, statement := range []string{
		"and: [api: k.Sleep, not: [number: 1], match: r]", `string: '/(hel+o|wor)ld?\Z|x{,2}/i'`,
		"count(substring(aab)): '(1, 2)'", "2 or more: [function: [os: any], string: '/(?=a)/']", "&a {or: [*a]}",
	} {
		f.Add(ruleText("name: r, namespace: a/b", statement), "aaab Hello, WORLD")
	}
	f.Fuzz(func(t *testing.T, text, sample string) {
		parsed, err := parse([]byte(text))
		if err != nil {
			return
		}
		rules, file := indexRules(parsed), program()
		file.Strings = append(file.Strings, strings.Map(func(r rune) rune { return r & 0x7f }, sample))
		if got, want := handOn(t, rules).Match(file), rules.Match(file); len(got) != len(want) {
			t.Errorf("handed on: got %v, want %v", got, want)
		}
		checkIndex(t, rules, file.Strings)
	})
}

func handOn(t testing.TB, rules *Rules) *Rules {
	t.Helper()
	data, err := rules.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	var received Rules
	if err := received.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	return &received
}

func checkIndex(t *testing.T, rules *Rules, texts []string) {
	t.Helper()
	for id, got := range rules.patterns.scan(texts) {
		if p := rules.patterns.all[id]; p.indexed && got != p.count(texts) {
			t.Errorf("pattern %d: the index finds %d strings of %d", id, got, p.count(texts))
		}
	}
}
