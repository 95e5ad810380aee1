package prolog_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/prolog"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/isolate"
)

func TestMain(m *testing.M) {
	isolate.Main(nil)
	os.Exit(m.Run())
}

func newEngine(t testing.TB, o prolog.Options) *prolog.Engine {
	t.Helper()
	engine, err := prolog.New(o)
	if errors.Is(err, prolog.ErrMissing) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(engine.Close)
	return engine
}

func setOf(t testing.TB, texts ...string) *facts.Set {
	t.Helper()
	objects := make([]*stix.Object, len(texts))
	for i, text := range texts {
		var err error
		if objects[i], err = stix.Parse([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return facts.New(facts.Marked(objects))
}

func sample(t testing.TB) *facts.Set {
	return setOf(t,
		`{"type":"malware","id":"malware--1","name":"Toy Loader","is_family":true,"labels":["loader","tlp:amber",{"a":1}],"confidence":80}`,
		`{"type":"malware","id":"malware--é\"\\","name":"it's \\ 😀\n\u0000').","x_size":-1.5,"x_huge":1e999,"x_none":null}`,
		`{"type":"indicator","id":"indicator--1","pattern_type":"stix","pattern":"[domain-name:value = 'bad.example']"}`,
		`{"type":"relationship","id":"relationship--1","relationship_type":"indicates","source_ref":"indicator--1","target_ref":"malware--1"}`)
}

const (
	loader     = "malware--1"
	awkward    = `malware--é"\`
	anyMalware = `match(M) :- node(M, malware).`
)

func judge(t testing.TB, engine *prolog.Engine, set *facts.Set, bodies ...string) []facts.Verdict {
	t.Helper()
	verdicts, err := engine.Judge(t.Context(), bodies, set)
	if err != nil || len(verdicts) != len(bodies) {
		t.Fatalf("got %d verdicts for %d rules: %v", len(verdicts), len(bodies), err)
	}
	return verdicts
}

func TestMatches(t *testing.T) {
	engine := newEngine(t, prolog.Options{})
	cases := []struct {
		body string
		ids  []string // nil for a miss
	}{
		{`match(M) :- node(M, malware), \+ edge(_, indicates, M).`, []string{awkward}},
		{`match(M) :- node(M, tool).`, nil},
		{"% note\r\nmatch(M) :-\r\n property(M, name, \"Toy Loader\").\r\n", []string{loader}},
		{`match(M) :- property(M, name, 'it''s \\ 😀\n\0\'').').`, []string{awkward}},
		{
			`match(M) :- findall(L, property(M0, labels, L), [loader, 'tlp:amber']), property(M0, is_family, true), M = M0.`, []string{loader},
		},
		{`match(M) :- node(M, _), findall(K, property(M, K, 'Toy Loader'), [name]).`, []string{loader}},
		{
			`match(M) :- call(property(M), x_size, -1.5), property(M, x_huge, H), H > 1.0e300, \+ property(M, x_none, _).`, []string{awkward},
		},
		{`match(M) :- confidence(M, 80), marking(M, amber).`, []string{loader}},
		{`match(yes) :- has_domain("bad.example"), count_indicators(1), count_indicators(0, 1).`, []string{"indicator--1"}},
		{`match(_) :- stix_rel(_, indicates, malware).`, []string{"relationship--1"}},
		{`match(_) :- has_domain('good.example').`, nil},
		{`match(N) :- between(1, inf, N).`, []string{}},
		{
			`match(M) :- aggregate_all(count, node(_, malware), 2), setof(X, T^node(X, T), Xs), include([Y]>>confidence(Y, _), Xs, [M]).`, []string{loader},
		},
		{`match(M) :- findall(N, limit(2, distinct(N, node(N, malware))), Ns), maplist(atom_length, Ns, Ls), sum_list(Ls, S), S > 0,
		   foldl([A, B, C]>>(C is A + B), Ls, 0, S), max_member(_, Ls), nth1(1, Ns, M), last(Ns, O), dif(M, O), subtract(Ns, [M], [O]),
		   pairs_keys_values(Ps, Ns, Ls), list_to_assoc(Ps, As), get_assoc(M, As, _), list_to_ord_set(Ns, Os), ord_memberchk(M, Os),
		   forall(member(Z, Ns), atom(Z)), exclude(==(M), Ns, _), numlist(1, 2, _), once(select(M, Ns, _)), ignore(fail), not(fail),
		   aggregate(count, Q^node(Q, malware), 2), msort(Ns, _), order_by([asc(R)], member(R, Ns)), flatten([Ns], _).`,
			[]string{loader}},
		{`match(M) :- property(M, name, N), string_lower(N, L), sub_string(L, 0, _, _, "toy"), split_string(N, " ", "", [_, W]),
		   atom_string(A, W), format(atom('Loader!'), "~w!", [A]).`, []string{loader}},
		{"match(M) :- property(M, name, N), atom_codes(N, Cs), phrase(toy, Cs, _).\ntoy --> `Toy`.", []string{loader}},
		{
			`match(M) :- unless(confidence(M0, 0)), member(M0, x), confidence(M, _). unless(G) :- \+ G. member(_, x).`,
			[]string{loader},
		},
		{`match(M) :- writeln('[["missed"]]'), format("~w~n", [noise]), confidence(M, _), M \== assert.`, []string{loader}},
	}
	var bodies []string
	for _, c := range cases {
		bodies = append(bodies, c.body)
	}
	together := judge(t, engine, sample(t), bodies...)
	for i, c := range cases {
		for _, got := range []facts.Verdict{together[i], judge(t, engine, sample(t), c.body)[0]} {
			if got.Error != "" || got.Matched != (c.ids != nil) || !slices.Equal(got.ObjectIDs, c.ids) {
				t.Errorf("%s\ngot %+v, want %q", c.body, got, c.ids)
			}
		}
	}
}

func TestDetailsNameThePredicateThatFailed(t *testing.T) {
	got := judge(t, newEngine(t, prolog.Options{}), sample(t), `match(x) :- has_malware(_), has_ttp('T1059').`)[0].Details
	if len(got) != 3 || got[0].Condition != "has_malware(*)" || !got[0].Matched ||
		got[1].Condition != "has_ttp(T1059)" || got[1].Matched {
		t.Errorf("got %+v", got)
	}
}

func TestRefusals(t *testing.T) {
	engine := newEngine(t, prolog.Options{})
	file := filepath.Join(t.TempDir(), "made")
	for _, c := range []struct{ clause, want string }{
		{`p :- foo(.`, "syntax error"},
		{`p :- X = 'open.`, "syntax error"},
		{`p :- true`, "syntax error"},
		{`/* open`, "syntax error"},
		{`:- initialization(p).`, "directive"},
		{`?- true.`, "directive"},
		{`user:p.`, "another module"},
		{`user:p :- true.`, "another module"},
		{`user:p --> [].`, "another module"},
		{`node(a, b).`, "node/2 is given"},
		{`has_ip(_) :- true.`, "has_ip/1 is given"},
		{`atom(x).`, "atom/1 is built in"},
		{`p => true.`, "Head :- Body"},
		{`7.`, "name of a predicate"},
		{`X.`, "name of a predicate"},
		{`p :- 7.`, "callable"},
		{`term_expansion(a, b).`, "expansion hook"},
		{`p(X) :- X = {|string||text|}.`, "quasi-quotation"},
		{`p :- nowhere(1).`, "undefined predicate nowhere/1"},
		{`p :- has_ip(banana).`, "neither an address"},
		{`p :- open('FILE', write, _).`, "open/3 is not allowed"},
		{`p :- shell('touch FILE').`, "shell/1 is not allowed"},
		{`p :- findall(x, consult('FILE'), _).`, "not allowed"},
		{`p :- process_create(path(true), [], []).`, "process_create/3"},
		{`p :- tcp_socket(_).`, "tcp_socket/1"},
		{`p :- halt.`, "halt/0 is not allowed"},
		{`p :- driver:send([]).`, "not allowed"},
		{`p :- format(user_output, "x", []).`, "not allowed"},
		{`match(G) :- atom_to_term(halt, G, _), call(G).`, "only known when the rule runs"},
		{`p :- assertz(seen(1)).`, "keeps no state"},
		{`p :- maplist(retractall, [node(_, _)]).`, "keeps no state"},
		{`p :- nb_setval(seen, 1).`, "keeps no state"},
		{`p :- flag(seen, _, 1).`, "not allowed"},
		{`p :- set_prolog_flag(occurs_check, error).`, "keeps no state"},
		{`p :- use_module(library(lists)).`, "not allowed"},
		{`p :- clause(_, _).`, "cannot inspect"},
		{`p :- system:setarg(1, f(a), b).`, "in place"},
		{`p :- print_message(error, x).`, "can call any goal"},
		{`p :- format("~W", [x, []]).`, "can call any goal"},
	} {
		body := "match(x) :- p.\r\np.\r\n" + strings.ReplaceAll(c.clause, "FILE", file)
		got, err := engine.Check(t.Context(), body)
		if err != nil || len(got) != 1 || got[0].Line != 3 || !strings.Contains(got[0].Message, c.want) {
			t.Errorf("%s: got %+v, %v, want %q on line 3", c.clause, got, err, c.want)
		}
		if verdict := judge(t, engine, sample(t), body)[0]; verdict.Matched || !strings.HasPrefix(verdict.Error, "line 3: ") {
			t.Errorf("%s: judged as %+v", c.clause, verdict)
		}
	}
	if _, err := os.Stat(file); err == nil {
		t.Error("a refused rule made a file")
	}
}

func TestCheck(t *testing.T) {
	engine := newEngine(t, prolog.Options{})
	for body, want := range map[string]string{
		"":                            "[{1 the rule must define match/1}]",
		"match(a, b).":                "[{1 the rule must define match/1}]",
		"match(_) :- repeat, fail.":   "[]",
		"a b.\nmatch(x) :-\n\n  c d.": "[{1 syntax error: operator expected} {4 syntax error: operator expected}]",
	} {
		if got, err := engine.Check(t.Context(), body); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, %v, want %s", body, got, err, want)
		}
	}
}

func TestAFailureIsTheRulesOwn(t *testing.T) {
	patient := newEngine(t, prolog.Options{Time: time.Minute, Memory: 64 << 20})
	hasty := newEngine(t, prolog.Options{Time: time.Second})
	for name, c := range map[string]struct {
		engine     *prolog.Engine
		body, want string
	}{
		"loop":          {patient, `match(X) :- match(X).`, "inference limit"},
		"caught once":   {patient, `match(x) :- catch(loop, _, true). loop :- loop.`, "inference limit"},
		"caught always": {hasty, `match(x) :- repeat, catch(loop, _, true), fail. loop :- loop.`, "time limit"},
		"asking":        {hasty, `match(x) :- repeat, catch(has_ip(_), _, true), fail.`, "time limit"},
		"recursion":     {patient, `match(X) :- match(Y), X = f(Y).`, "memory limit exceeded (16 MiB of stack)"},
		"huge list":     {patient, `match(L) :- length(L, 1000000000).`, "memory limit"},
		"huge number":   {patient, `match(N) :- N is 7 ** (10 ** 10).`, "memory limit"},
		"huge atom":     {patient, `match(_) :- grow(a). grow(A) :- atom_concat(A, A, B), grow(B).`, "memory limit"},
		"huge format":   {patient, `match(A) :- format(atom(A), "~*c", [2000000000, 0'x]).`, "memory limit"},
		"exception":     {patient, `match(X) :- X is foo + 1.`, "type_error(evaluable, foo/0)"},
		"bad argument":  {patient, `match(X) :- node(X, _), has_ip(X).`, "neither an address"},
		"abort":         {patient, `match(_) :- throw('$aborted').`, "crashed"},
	} {
		t.Run(name, func(t *testing.T) {
			got := judge(t, c.engine, sample(t), anyMalware, c.body, anyMalware)
			if got[1].Matched || !strings.Contains(got[1].Error, c.want) {
				t.Errorf("got %+v, want %q", got[1], c.want)
			}
			if len(got[0].ObjectIDs) != 2 || len(got[2].ObjectIDs) != 2 {
				t.Errorf("its neighbours got %+v and %+v", got[0], got[2])
			}
		})
	}
}

func TestNothingOutlivesItsRuleOrCall(t *testing.T) {
	engine := newEngine(t, prolog.Options{})
	got := judge(t, engine, sample(t), `match(M) :- mine(M). mine(M) :- node(M, _). last(_, _).`,
		`match(M) :- mine(M).`, `match(x) :- last([a], b).`)
	if !got[0].Matched || !strings.Contains(got[1].Error, "undefined predicate mine/1") || got[2].Matched {
		t.Errorf("got %+v", got)
	}
	if got := judge(t, engine, setOf(t), anyMalware)[0]; got.Matched || got.Error != "" {
		t.Errorf("an empty set got %+v", got)
	}
}

func TestCancellingEndsTheCall(t *testing.T) {
	engine := newEngine(t, prolog.Options{})
	judge(t, engine, sample(t), anyMalware)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := engine.Judge(ctx, []string{`match(M) :- node(M, _), sleep(60).`}, sample(t)); !errors.Is(err,
		context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if got := judge(t, engine, setOf(t), anyMalware)[0]; got.Matched || got.Error != "" {
		t.Errorf("the next call got %+v", got)
	}
}

func TestWithoutSwipl(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := prolog.New(prolog.Options{}); !errors.Is(err, prolog.ErrMissing) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkJudge(b *testing.B) {
	texts := make([]string, 10_000)
	for i := range texts {
		texts[i] = fmt.Sprintf(`{"type":"tool","id":"tool--%036d","name":"Tool %d","labels":["a","b"],"confidence":50}`, i, i)
	}
	engine, set := newEngine(b, prolog.Options{}), setOf(b, texts...)
	for _, c := range []struct{ name, body string }{
		{"predicate", `match(x) :- stix_type(malware).`},
		{"nodes", anyMalware},
		{"properties", `match(M) :- property(M, _, nothing).`},
	} {
		b.Run(c.name, func(b *testing.B) {
			judge(b, engine, set, c.body)
			for b.Loop() {
				judge(b, engine, set, c.body)
			}
		})
	}
}
