package hy_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/hy"
	"github.com/custody/custody/internal/intel/stix"
)

func setOf(t testing.TB, bodies ...string) *facts.Set {
	t.Helper()
	objects := make([]*stix.Object, len(bodies))
	for i, body := range bodies {
		var err error
		if objects[i], err = stix.Parse([]byte(body)); err != nil {
			t.Fatal(err)
		}
	}
	return facts.New(facts.Marked(objects))
}

func fixture(t testing.TB) *facts.Set {
	return setOf(t,
		`{"type":"malware","id":"malware--1","name":"Toy Loader","labels":["a","b"],"confidence":80,"x":{"n":1.5,"no":null,"yes":true}}`,
		`{"type":"malware","id":"malware--2","name":"Other"}`,
		`{"type":"indicator","id":"indicator--1","pattern_type":"stix","pattern":"[domain-name:value = 'bad.example']"}`,
		`{"type":"indicator","id":"indicator--2","pattern_type":"stix","pattern":"[ipv4-addr:value = '192.0.2.1']"}`,
		`{"type":"relationship","id":"relationship--1","relationship_type":"indicates","source_ref":"indicator--1","target_ref":"malware--1"}`)
}

func compile(t testing.TB, body string) *hy.Program {
	t.Helper()
	program, problems := hy.Compile(body)
	if problems != nil {
		t.Fatalf("%s: %v", body, problems)
	}
	return program
}

// rule puts code on line 2 of a rule.
func rule(code string) string { return "(defn match [inv]\n" + code + "\n)" }

// values pairs Hy with the value that Python gives it, as Starlark prints that.
var values = [][2]string{
	{`[1 -2 0x1f 1_000 1,000 007 1.5 1e3 True None]`, `[1, -2, 31, 1000, 1000, 7, 1.5, 1000.0, True, None]`},
	{`["a\n\"\x41\u00e9%d" r"\d\"" #[[a"b]] f"{(+ 1 1)}{{x}}"]`, `["a\n\"Aé%d", "\\d\\\"", "a\"b", "2{x}"]`},
	{`[#() #(1) {"a" 1 "a" 2} (sorted #{2 1 2}) [0 #* [1 2] 3]]`, `[(), (1,), {"a": 2}, [1, 2], [0, 1, 2, 3]]`},
	{"[1 ; no\r\n #_ (open 1) #_ #_ 2 3 4]", `[1, 4]`},
	{`[(if 0 1 2) (when 1 2 3) (when 0 1) (do) (cond 0 1 2 3 4 5) (cond 0 1)]`, `[2, 3, None, None, 3, None]`},
	{`[(and) (or) (and 1 0 (/ 1 0)) (or 0 2 (/ 1 0)) (not [])]`, `[True, None, 0, 2, True]`},
	{
		`[(+) (*) (+ 1 2 3) (- 1) (- 9 1 2) (/ 2) (/ 7 2) (// -7 2) (% -7 2) (** 2 3 2) (+ True 1) (* "a" 2)]`,
		`[0, 1, 6, -1, 6, 0.5, 3.5, -4, 1, 512, 2, "aa"]`,
	},
	{`[(< 1 2 3) (< 1 3 2) (> 1 2 (/ 1 0)) (= 1 1.0 True) (!= 1 2) (<= #* [1 1])]`, `[True, False, False, True, True, True]`},
	{`[(in 1 [1]) (not-in "a" "cat") (is None None) (is [] []) (is-not 0 False)]`, `[True, False, True, False, True]`},
	{`(setv x 1) [x (do (setv x 2) x) (when x (setv x 3)) x (setx y 4) y]`, `[1, 2, None, 3, 4, 4]`},
	{
		`(setv [a #(b c)] [1 "xy"] d {"k" [0]} (get d "k" 0) 5) (+= (get d "k" 0) 1) (-= a 2) [a b c d]`,
		`[-1, "x", "y", {"k": [6]}]`,
	},
	{`(setv x 1) [(let [x (+ x 1) y x] (setv x 5 z 6) [x y]) x z]`, `[[5, 2], 1, 6]`},
	{`(let [x 1 f (fn [] x) x 2] [(f) x])`, `[1, 2]`},
	{`(setv x 0) [(lfor x [1 2 3] :if (> x 1) :setv y (* x x) z [0 1] (+ y z)) x]`, `[[4, 5, 9, 10], 0]`},
	{
		`[(list (gfor c "hé" c)) (dfor [k v] [[1 2]] v k) (len (sfor x [1 1] x)) (lfor x [1 2 3] :do (when (= x 2) (break)) x)]`, `[["h", "é"], {2: 1}, 1, [1]]`,
	},
	{
		`[(any (gfor x [1 0] y [1] (/ y x))) (all (gfor x [1 0] (- (/ 1 x) 1))) (all (gfor x [] x)) (next (gfor x [1 0] (/ 1 x))) (next (gfor x [] x) 7)]`, `[True, False, True, 1.0, 7]`,
	},
	{`(setv n 0) (for [i (range 9) :if (% i 2)] (when (= i 3) (continue)) (when (> i 5) (break)) (+= n i)) [n i]`, `[6, 7]`},
	{`(setv n 0) (while (do (+= n 1) (< n 5))) (for [x [1]] (return n)) 0`, `5`},
	{`(defn f [n] "Factorial." (if (< n 2) 1 (* n (f (- n 1))))) (f 20)`, `2432902008176640000`},
	{`(defn adder [n] (fn [x] (+ x n))) ((adder 1) 2)`, `3`},
	{
		`(defn f [a [by-two 2] #* rest] [a by_two rest]) [(f 1) (f :by-two 3 1) (f #* [1 2 3])]`,
		`[[1, 2, ()], [1, 3, ()], [1, 2, (3,)]]`,
	},
	{
		`(setv bad? 1 load 2 _t1 3 é 4 list 5 file 6 has-ip (fn [] 7)) [bad? load _t1 é list file (has-ip) #(#* "a")]`,
		`[1, 2, 3, 4, 5, 6, 7, ("a",)]`,
	},
	{
		`(setv s "A b") [(.lower s) (s.upper) ((. s split)) (. s (split " ") [1] (upper)) (.join "-" "ab")]`,
		`["a b", "A B", ["A", "b"], "B", "a-b"]`,
	},
	{
		`[(get [[1 2]] 0 -1) (get "hé" 1) (len "hé") (cut "héllo" 1 3) (cut [1 2 3] 2) (:a-b {"a_b" 1}) (:z {} 2)]`,
		`[2, "é", 2, "él", [1, 2], 1, 2]`,
	},
	{
		`[(sum [True 2]) (min 2 1) (max ["a" "bb"] :key len) (max [] :default 0) (sorted [1 2] :reverse True) (round 2.5) (round 1.26 1)]`, `[3, 1, "bb", 0, [2, 1], 2, 1.3]`,
	},
	{
		`[(enumerate "a" 1) (zip [1] [2]) (map + [1] [2]) (filter None [0 1]) (int "7") (str 7) (isinstance 1 #(str int))]`, `[[(1, "a")], [(1, 2)], [3], [1], 7, "7", True]`,
	},
	{
		`[(.splitlines "a\r\nb\rc\n\nd\x0be\u2028") (.splitlines "a\r\nb\n" True) (.splitlines "a\r" :keepends 1) (.splitlines "")]`,
		`[["a", "b", "c", "", "d", "e"], ["a\r\n", "b\n"], ["a\r"], []]`,
	},
	{
		`(+ (list (map str [1234567.0 -0.0 1e15 1e16 0.0001 1.5e-5 1234567.25 Inf -Inf NaN])) [(repr 1e7) f"{1e7}"])`,
		`["1234567.0", "-0.0", "1000000000000000.0", "1e+16", "0.0001", "1.5e-05", "1234567.25", "inf", "-inf", "nan", "10000000.0", "10000000.0"]`,
	},
	{
		`[(int " 12 ") (int "-1_000_0\n") (int " ff" 16) (int "11" :base 2) (int 2.9) (float "\t1_0.5 ") (isinstance 1.0 float)]`,
		`[12, -10000, 255, 3, 2, 10.5, True]`,
	},
	{`(setv a [2 1 2] b (.copy a)) (.sort a) (+= b [0]) (.reverse b) [a b (.count a 2)]`, `[[1, 2, 2], [0, 2, 1, 2], 2]`},
	{
		`(map len [(.get-stix-objects inv) (inv.get-stix-objects "malware") (.get-indicators inv) (.get-indicators inv :kind "ip") (.get-nodes inv)])`, `[5, 2, 2, 1, 4]`,
	},
	{
		`(.get-edges inv)`, `[{"source": "indicator--1", "relation": "indicates", "target": "malware--1", "id": "relationship--1"}]`,
	},
	{`(setv o (get (.get-nodes inv) 0)) [(get o "x") (.get o "confidence") (.get o "z" 1) (in "name" o) (len o) (= o (dict o)) (in o (.get-nodes inv)) (isinstance o dict)]`,
		`[{"n": 1.5, "no": None, "yes": True}, 80, 1, True, 6, True, True, True]`},
	{
		`(setv i inv) [(has-domain "bad.example") (has-domain i "no.example") (count-indicators inv 1 2) (count-indicators 3 None) (confidence-above 0.5)]`, `[True, False, True, False, True]`,
	},
}

func TestForms(t *testing.T) {
	set := fixture(t)
	for _, c := range values {
		// The value comes out as the argument of a predicate.
		program := compile(t, "(defn value [inv]\n"+c[0]+")\n(defn match [inv] (stix-type (repr (value inv))))")
		verdict, err := program.Judge(set, time.Minute)
		if err != nil {
			t.Errorf("%s: %v", c[0], err)
		} else if got := verdict.Details[len(verdict.Details)-2].Condition; got != "stix_type("+c[1]+")" {
			t.Errorf("%s\n got %s\nwant stix_type(%s)", c[0], got, c[1])
		}
	}
}

var diagnostics = []struct {
	body string
	line int
	says string
}{
	{"", 1, "does not define match"},
	{"\n(defn match [inv]\n True", 2, "never closed"},
	{"\r\n\r\n)", 3, "closes nothing"},
	{"\n(defn match [a b] 1)", 2, "one parameter"},
	{"\n(defn match inv 1)", 2, "parameters are a list"},
	{"(defn match [inv] 1)\n(return 1)", 2, "only allowed in a function"},
	{rule("[1\n2)"), 3, "does not close the [ of line 2"},
	{rule("\"a\nb"), 2, "string is never closed"},
	{rule("(and (has-domain \"a.example)\n(has-domain \"b.example\"))"), 2, "this string is never closed"},
	{rule("(and (has-malware \"Toy)\n(has-malware \"Toy Loader\"))"), 2, "this string is never closed"},
	{rule("\"Two\nlines.\"\n(has-malware \"Toy)"), 4, "this string is never closed"},
	{rule(`(has-hash "md5 "abc")`), 2, "a string is never closed"},
	{rule(`b"abc"`), 2, "the string prefix b is not supported"},
	{rule("\"a\nb\" nope"), 3, "nope is not defined"},
	{rule(`"\d"`), 2, "not a valid escape"},
	{rule(`'a`), 2, "quoting"},
	{rule(strings.Repeat("[", 100_000)), 2, "nested more than 100"},
	{rule(strings.Repeat("#_ ", 100_000)), 2, "nested more than 100"},
	{rule("(lfor " + strings.Repeat("x [] ", 1000) + "x)"), 2, "nested more than 200"},
	{rule(`(let [x 1] x) x`), 2, "x is not defined"},
	{rule(`(_get [1] 0)`), 2, "_get is not defined"},
	{rule(`(if 1 2)`), 2, "(if test then else)"},
	{rule(`(cond [1 2] [3 4])`), 2, "flat pairs"},
	{rule(`(setv a)`), 2, "needs a value"},
	{rule(`(setv True 1)`), 2, "plain name"},
	{rule(`{1}`), 2, "value for each key"},
	{rule(`(for [x []] (fn [] (break)))`), 2, "only allowed in a loop"},
	{rule(`(fn [a? a?] 1)`), 2, "duplicate parameter: a?"},
	{rule(`(get {} :name)`), 2, `write "name"`},
	{rule(`inv.__class__`), 2, "no method .__class__"},
	{rule(`(has-domain)`), 2, "has-domain has 0 arguments"},
	{rule(`(has-domain inv)`), 2, "has-domain has 0 arguments"},
	{rule(`(has-ip inv "nonsense")`), 2, "has-ip: the value is neither"},
	{rule(`(import os)`), 2, "import is refused"},
	{rule(`(require hyrule)`), 2, "require is refused"},
	{rule(`(defmacro m [] 1)`), 2, "defmacro is refused"},
	{rule(`(eval "1")`), 2, "eval is refused"},
	{rule(`(exec "1")`), 2, "exec is refused"},
	{rule(`(open "notes.txt")`), 2, "a file"},
	{rule(`(os.system "true")`), 2, "a process"},
	{rule(`(socket.socket)`), 2, "a socket"},
}

func TestDiagnostics(t *testing.T) {
	for _, c := range diagnostics {
		program, got := hy.Compile(c.body)
		if program != nil || len(got) != 1 || got[0].Line != c.line || !strings.Contains(got[0].Message, c.says) {
			t.Errorf("%.80q: got %v, want %q on line %d", c.body, got, c.says, c.line)
		}
	}
}

func TestFailuresNameTheirLineAndCause(t *testing.T) {
	set := fixture(t)
	for code, says := range map[string]string{
		`(while True)`:                                      "time limit",
		`(sum (range (** 10 12)))`:                          "time limit",
		`(defn f [] (f)) (f)`:                               "recursion limit",
		`(defn f [x] (map f [x])) (f 1)`:                    "recursion limit",
		`(* "a" (** 10 30))`:                                "memory limit",
		`(* 1000000000 [0])`:                                "memory limit",
		`(list (range (** 10 10)))`:                         "memory limit",
		`(** 10 10 10)`:                                     "memory limit",
		`(int "1__2")`:                                      "invalid literal",
		`(get {} "k")`:                                      `"k"`,
		`(has-ip (+ "non" "sense"))`:                        "neither an address",
		`(.get-indicators inv "colour")`:                    "must be one of",
		`(when False (setv a? 1)) a?`:                       "variable a? referenced",
		`(setv (get (.get-nodes inv) 0 "name") 1)`:          "cannot be changed",
		`(.append (get (.get-nodes inv) 0 "labels") "new")`: "frozen",
	} {
		limit := time.Minute
		if says == "time limit" {
			limit = 300 * time.Millisecond
		}
		_, err := compile(t, rule(code)).Judge(set, limit)
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q on line 2", code, err, says)
		}
	}
}

func TestVerdictNamesItsObjects(t *testing.T) {
	set := fixture(t)
	for code, want := range map[string][]string{
		`(and (has-domain "bad.example") (> (len (.get-stix-objects inv "malware")) 1))`: {"indicator--1"},
		`(.get-stix-objects inv "malware")`:                                              {"malware--1", "malware--2"},
		`(get (.get-nodes inv) 1)`:                                                       {"malware--2"},
		`(sfor e (.get-edges inv) (get e "target"))`:                                     {"malware--1"},
		`"indicator--2"`:                                     {"indicator--2"},
		`(.get-stix-objects inv "note")`:                     nil,
		`(and (has-malware "Toy Loader") (has-ttp "T1059"))`: nil,
	} {
		got, err := compile(t, rule(code)).Judge(set, time.Minute)
		if err != nil || got.Matched != (want != nil) || !slices.Equal(got.ObjectIDs, want) {
			t.Errorf("%s: got %+v, %v, want %v", code, got, err, want)
		}
	}
}

func TestNothingIsKeptBetweenCalls(t *testing.T) {
	set := fixture(t)
	program := compile(t, `(setv seen [])
		(defn match [inv] (.append seen (.pop (.get-nodes inv))) (= [(len seen) (len (.get-nodes inv))] [1 4]))`)
	for call := range 2 {
		if got, err := program.Judge(set, time.Minute); err != nil || !got.Matched {
			t.Errorf("call %d: got %+v, %v", call, got, err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, c := range values {
		f.Add(rule(c[0]))
	}
	for _, c := range diagnostics {
		f.Add(fmt.Sprintf("%.500s", c.body))
	}
	f.Fuzz(func(t *testing.T, body string) {
		program, problems := hy.Compile(body)
		if (program == nil) == (problems == nil) {
			t.Fatalf("got the program %v with %v", program, problems)
		}
		for _, problem := range problems {
			if problem.Line < 1 || problem.Line > 1+strings.Count(body, "\n")+strings.Count(body, "\r") {
				t.Errorf("%v is outside the body", problem)
			}
		}
	})
}

func BenchmarkJudge(b *testing.B) {
	bodies := make([]string, 100_000)
	for i := range bodies {
		bodies[i] = fmt.Sprintf(`{"type":"malware","id":"malware--%d","name":"Toy %[1]d"}`, i)
	}
	set := setOf(b, bodies...)
	for name, code := range map[string]string{
		"predicate": `(stix-type "note")`,
		"walk":      `(lfor o (.get-stix-objects inv) :if (= (get o "name") "Toy 7") o)`,
	} {
		program := compile(b, rule(code))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := program.Judge(set, time.Minute); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestTheDocumentedExample(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/hy.md")
	if err != nil {
		t.Fatal(err)
	}
	_, body, _ := strings.Cut(string(page), "```hy\n")
	body, _, _ = strings.Cut(body, "```")
	got, err := compile(t, body).Judge(setOf(t,
		`{"type":"malware","id":"malware--1"}`,
		`{"type":"attack-pattern","id":"attack-pattern--1","external_references":[{"source_name":"mitre-attack","external_id":"T1059.001"}]}`), time.Minute)
	if err != nil || !slices.Equal(got.ObjectIDs, []string{"malware--1"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}
