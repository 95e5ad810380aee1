package sigma_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// selections each have a record that matches and one that nearly does, by the Sigma specification 2.1.
var selections = []struct{ selection, match, miss string }{
	{`A: Cmd.exe`, `{"A": "CMD.EXE"}`, `{"A": "xcmd.exe"}`},
	{`A: ΟΔΟΣ`, `{"A": "οδος"}`, `{"A": "οδο"}`},
	{`A: prog?.exe`, `{"A": "Progé.exe"}`, `{"A": "prog.exe"}`},
	{`A: 'a*b*b'`, `{"A": "a\nbb"}`, `{"A": "ab"}`},
	{`A: 'ab*bc'`, `{"A": "abbc"}`, `{"A": "abc"}`},
	{`A: '*a?c'`, `{"A": "xa\nc"}`, `{"A": "abcd"}`},
	{`A: '*'`, `{"A": ""}`, `{"B": "x"}`},
	{`A: 'C:\Windows\'`, `{"A": "c:\\windows\\"}`, `{"A": "c:windows"}`},
	{`A: 'a\\b'`, `{"A": "a\\b"}`, `{"A": "a\\\\b"}`},
	{`A: 'a\*'`, `{"A": "a*"}`, `{"A": "a\\b"}`},
	{`A: 'a\?'`, `{"A": "a?"}`, `{"A": "ab"}`},
	{`A: 'a\\*'`, `{"A": "a\\b"}`, `{"A": "a*"}`},
	{`A: 'a\\\*'`, `{"A": "a\\*"}`, `{"A": "a\\b"}`},
	{`A: '\\\a'`, `{"A": "\\\\a"}`, `{"A": "\\a"}`},
	{`A: '\\\\a'`, `{"A": "\\\\a"}`, `{"A": "\\a"}`},
	{`A: '%name%'`, `{"A": "%name%"}`, `{"A": "name"}`},

	{`A: null`, `{}`, `{"A": ""}`},
	{`A: null`, `{"A": null}`, `{"A": {"B": 1}}`},
	{`A: 'null'`, `{"A": "null"}`, `{"A": null}`},
	{`A: ''`, `{"A": ""}`, `{"A": null}`},
	{`A: [x, null]`, `{}`, `{"A": "y"}`},
	{`A: 4688`, `{"A": "4688"}`, `{"A": 46880}`},
	{`A: '4688'`, `{"A": 4688.0}`, `{"A": 4688.5}`},
	{`A: 9007199254740993`, `{"A": 9007199254740993}`, `{"A": 9007199254740992}`},
	{`A: 0x17`, `{"A": "0x17"}`, `{"A": 17}`},
	{`A: 0x17`, `{"A": 23}`, `{"A": "0x170"}`},
	{`A: 007`, `{"A": "007"}`, `{"A": "07"}`},
	{`A: 'true'`, `{"A": true}`, `{"A": false}`},
	{`A: false`, `{"A": "False"}`, `{}`},

	{`A: [x, y]`, `{"A": "y"}`, `{"A": "xy"}`},
	{`{A: x, B: y}`, `{"A": "x", "B": "y"}`, `{"A": "x", "B": "x"}`},
	{`[{A: x, B: y}, {C: z}]`, `{"C": "z"}`, `{"A": "x"}`},
	{`A: x`, `{"A": ["y", "x"]}`, `{"a": "x"}`},
	{`A.B: x`, `{"A": [{"B": "x"}]}`, `{"B": "x"}`},
	{`A.B: x`, `{"A.B": "x"}`, `{"A": "x"}`},
	{`[evil, 'bad*thing']`, `{"A": {"B": "a BAD old thing!"}}`, `{"evil": "bad", "B": "thing"}`},
	{`'|all': [one, two]`, `{"A": "someone", "B": "two"}`, `{"A": "one"}`},

	{`A|contains: '\temp\'`, `{"A": "C:\\Temp\\x"}`, `{"A": "C:\\Temp*"}`},
	{`A|contains: 44`, `{"A": 8443}`, `{"A": 434}`},
	{`A|startswith: 'C:\'`, `{"A": "c:\\x"}`, `{"A": " c:\\x"}`},
	{`A|endswith: '\cmd.exe'`, `{"A": "C:\\CMD.exe"}`, `{"A": "C:\\cmd.exe "}`},
	{`A|contains|all: [one, two]`, `{"A": "two one"}`, `{"A": "one", "B": "two"}`},
	{`A|cased: Word`, `{"A": "Word"}`, `{"A": "word"}`},
	{`A|contains|cased: W?rd`, `{"A": "a Word"}`, `{"A": "a word"}`},
	{`A|exists: true`, `{"A": null}`, `{"B": 1}`},
	{`A|exists: false`, `{}`, `{"A": ""}`},
	{`A|lt: 10`, `{"A": "9"}`, `{"A": 10}`},
	{`A|lt: 10`, `{"A": -0.5}`, `{"A": "few"}`},
	{`A|lte: 10`, `{"A": 10}`, `{"A": 10.5}`},
	{`A|gt: 10`, `{"A": "0x10"}`, `{"A": 10}`},
	{`A|gte: 10`, `{"A": 10}`, `{"A": "9"}`},
	{`A|cidr: 192.0.2.0/25`, `{"A": "192.0.2.127"}`, `{"A": "192.0.2.128"}`},
	{`A|cidr: 192.0.2.0/24`, `{"A": "::ffff:192.0.2.1"}`, `{"A": "192.0.2.1.example"}`},
	{`A|cidr: 'fe80::/10'`, `{"A": "FE80:0:0:0:0:0:0:1%eth0"}`, `{"A": "fec0::1"}`},
	{`A|fieldref: B`, `{"A": "x", "B": "X"}`, `{"A": "B"}`},
	{`A|fieldref: B`, `{"A": 1, "B": [2, 1]}`, `{}`},
	{`A|fieldref|cased: B`, `{"A": "x", "B": "x"}`, `{"A": "x", "B": "X"}`},
	{`A|fieldref|contains: B`, `{"A": "xyz", "B": "y"}`, `{"A": "xyz", "B": "*"}`},
	{`A|fieldref|startswith: B`, `{"A": "xyz", "B": "x"}`, `{"A": "xyz", "B": "z"}`},
	{`A|fieldref|endswith: B`, `{"A": "xyz", "B": "z"}`, `{"A": "xyz", "B": "x"}`},

	{`A|windash: '-a -b -c -d -e'`, `{"A": "-a /b \u2013c \u2014d \u2015e"}`, `{"A": "-a -b -c -d +e"}`},
	{`A|contains|windash: ' /no-logo'`, `{"A": "x -No-Logo"}`, `{"A": "x -no/logo"}`},
	{`A|windash|contains|all: [' -a', ' -b']`, `{"A": "x /b -a"}`, `{"A": "x /a -a"}`},
	{`A|base64: cmd`, `{"A": "Y21k"}`, `{"A": "cmd"}`},
	{`A|base64|contains: 'a\*'`, `{"A": "x YSo="}`, `{"A": "YVwq"}`},
	{`A|wide|base64: cmd`, `{"A": "YwBtAGQA"}`, `{"A": "AGMAbQBk"}`},
	{`A|utf16le|base64: cmd`, `{"A": "YwBtAGQA"}`, `{"A": "Y21k"}`},
	{`A|utf16be|base64: cmd`, `{"A": "AGMAbQBk"}`, `{"A": "YwBtAGQA"}`},
	{`A|utf16|base64: cmd`, `{"A": "//5jAG0AZAA="}`, `{"A": "YwBtAGQA"}`},
	{`A|wide: ab`, `{"A": "a\u0000b\u0000"}`, `{"A": "ab"}`},
	{`A|windash|base64: '-ab'`, `{"A": "L2Fi"}`, `{"A": "K2Fi"}`},

	{`A|re: 'ab+c\d'`, `{"A": "xabbc1x"}`, `{"A": "ABC1"}`},
	{`A|re: '\\\\host\*'`, `{"A": "\\\\host*"}`, `{"A": "\\host*"}`},
	{`A|re|i: '^task$'`, `{"A": "TAſK\n"}`, `{"A": "task\nx"}`},
	{`A|re: '(?i)abc(def)?'`, `{"A": "ABC"}`, `{"A": "def"}`},
	{`A|re|m: '^b$'`, `{"A": "a\nb\nc"}`, `{"A": "a\nbc"}`},
	{`A|re|s: 'a.b'`, `{"A": "a\nb"}`, `{"A": "ab"}`},
	{`A|re: 'a.b'`, `{"A": "a b"}`, `{"A": "a\nb"}`},
	{`A|re|i|m|s: '^a.b$'`, `{"A": "x\nA\nB\ny"}`, `{"A": "xA\nB"}`},
	{`A|re: 'a\s[\s-]\S[]$]'`, `{"A": "a\u000b\u000bx$"}`, `{"A": "a  \u000b$"}`},
	{`A|re: '\u00e9\h\e(?#note)\Z'`, `{"A": "é\t\u001b\n"}`, `{"A": "é\n\u001b"}`},
	{`A|re: '^a{,2}\{\d}$'`, `{"A": "aa{1}"}`, `{"A": "aaa{1}"}`},
	{`A|re: '.{2500,}'`, `{"A": "` + strings.Repeat("a", 2500) + `"}`, `{"A": "` + strings.Repeat("a", 2499) + `"}`},
	{`A|re: '^\w{2,1200}$'`, `{"A": "` + strings.Repeat("a", 1200) + `"}`, `{"A": "` + strings.Repeat("a", 1201) + `"}`},
}

func TestSelections(t *testing.T) {
	for _, c := range selections {
		rule := compile(t, selecting(c.selection))
		// Many events are searched through an index, and few are not.
		for _, misses := range []int{1, 70} {
			if misses > 1 && len(c.miss) > 1000 {
				continue
			}
			bodies := append(slices.Repeat([]string{logEvent("miss", c.miss)}, misses), logEvent("match", c.match))
			if got := rule.Judge(eventsOf(t, bodies...)).ObjectIDs; !slices.Equal(got, []string{"match"}) {
				t.Errorf("%s matches %q among %d events", c.selection, got, misses+1)
			}
		}
	}
}

func TestBase64OffsetFindsAValueAnywhere(t *testing.T) {
	for modifiers, after := range map[string]string{"base64offset": "", "wide|base64offset": "\x00"} {
		for _, value := range []string{"secret", "secrets", "secretly"} {
			rule := compile(t, selecting("A|"+modifiers+"|contains: "+value))
			for _, around := range []string{"", "~", "~~", "~~~"} {
				for text, want := range map[string]bool{value: true, strings.Replace(value, "c", "k", 1): false} {
					plain := around + strings.Join(strings.Split(text, ""), after) + after + around
					fields := fmt.Sprintf(`{"A": %q}`, base64.StdEncoding.EncodeToString([]byte(plain)))
					if rule.Matches(eventsOf(t, logEvent("e", fields))) != want {
						t.Errorf("%s of %s on %q is not %t", modifiers, value, plain, want)
					}
				}
			}
		}
	}
}
