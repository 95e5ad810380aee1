% The driver serves one rule at a time. A request is a term, and an answer is a JSON list of rows of text,
% each named by its first field. All that is sent here is ASCII, this text included.
%
%   rule(Text)           answers with rows of diagnostic, call and needs, and holds the rule for:
%     facts(List)          any number of times; the facts stay for later rules
%     run(Inferences)      answers ask (replied to with true, false or refused(Why)) until there is an outcome
%     drop                 instead of run
%   forget               drops the facts

:- module(driver, []).

% The module vocabulary is all that a rule inherits.
:- set_module(vocabulary:base(system)).
:- forall(member(Library, [aggregate, apply, assoc, dif, lists, ordsets, pairs, solution_sequences, yall]),
          vocabulary:use_module(library(Library))).
:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(modules)).
:- use_module(library(occurs)).
:- use_module(library(prolog_format)).
:- use_module(library(prolog_wrap)).
:- use_module(library(sandbox)).
:- use_module(library(solution_sequences)).

% must_be/2 counts on the autoloader for this, and main/0 turns that off.
:- error:use_module(library(debug), [assertion/1]).

:- dynamic parent/2.

fact(node/2).
fact(edge/3).
fact(property/3).
fact(confidence/2).
fact(marking/2).

:- forall(fact(Fact), dynamic(vocabulary:Fact)).

main :-
    forall(predicate(Key), define(Key)),
    watch_sandbox,
    take_streams,
    set_prolog_flag(autoload, explicit),
    set_prolog_flag(quasi_quotations, false),
    send([]),
    repeat,
    receive(Request),
    (   serve(Request, Rows)
    ->  send(Rows)
    ;   halt(1)
    ),
    fail.

% take_streams leaves the parent's streams without a name, so what a rule prints goes nowhere.
take_streams :-
    current_input(In),
    current_output(Out),
    set_stream(Out, encoding(octet)),
    set_stream(Out, buffer(full)),
    assertz(parent(In, Out)),
    open_string("", Empty),
    open_null_stream(Null),
    set_prolog_IO(Empty, Null, Null).

serve(rule(Text), Rows) :-
    in_temporary_module(Module, set_module(Module:base(vocabulary)), driver:hold(Text, Module, Rows)),
    sweep.
serve(forget, []) :-
    forall(( fact(Name/Arity), functor(Head, Name, Arity) ), retractall(vocabulary:Head)),
    sweep.

% sweep keeps one rule's garbage from counting against the next one's memory.
sweep :-
    garbage_collect_clauses,
    garbage_collect_atoms.

hold(Text, Module, Rows) :-
    catch(check(Text, Module, Findings), Error, ( explain(Error, Why), Findings = [[diagnostic, 1, Why]] )),
    send(Findings),
    repeat,
    receive(Request),
    held(Request, Module, Rows),
    !.

held(facts(Facts), _, _) :-
    forall(member(Fact, Facts), assertz(vocabulary:Fact)),
    send([]),
    fail.
held(drop, _, []).
held(run(Limit), Module, [Outcome]) :-
    statistics(inferences, Before),
    catch(call_with_inference_limit(answers(Module, Answers), Limit, Result), Error, Result = raised(Error)),
    statistics(inferences, After),
    (   % A rule may have caught the exception, so the count decides.
        After - Before >= Limit
    ->  Outcome = [inferences]
    ;   outcome(Result, Answers, Outcome)
    ).

answers(Module, Answers) :-
    once(findnsols(100000, Answer, Module:match(Answer), Answers)).

outcome(raised(Error), _, [Limit]) :-
    subsumes_term(error(resource_error(_), _), Error),
    !,
    (   Error = error(_, Context), is_dict(Context, stack_overflow)
    ->  Limit = stack
    ;   Limit = memory
    ).
% All that a rule can write to is memory.
outcome(raised(Error), _, [memory]) :-
    subsumes_term(error(io_error(write, _), _), Error),
    !.
outcome(_, _, [broken]) :-
    \+ flag(unanswered, 0, 0),
    !.
outcome(raised(Error), _, [raised, Why]) :-
    !,
    explain(Error, Why).
outcome(inference_limit_exceeded, _, [inferences]) :- !.
outcome(_, [], [missed]) :- !.
outcome(_, Answers, [matched|Ids]) :-
    include(could_be_id, Answers, Texts),
    sort(Texts, Distinct),
    findall(Id, limit(10000, member(Id, Distinct)), Ids).

could_be_id(Answer) :-
    is_text(Answer),
    atom_length(Answer, Length),
    Length =< 1024.

is_text(Term) :- atom(Term), !.
is_text(Term) :- string(Term).

% explain prints an exception as a plain term: as a message, one that a rule made could call a goal.
explain(Error, Why) :-
    (   subsumes_term(refused(_), Error)
    ->  arg(1, Error, Shown), Quoted = false
    ;   subsumes_term(error(_, _), Error)
    ->  arg(1, Error, Shown), Quoted = true
    ;   Shown = Error, Quoted = true
    ),
    format(string(Whole), '~W', [Shown, [quoted(Quoted), max_depth(8), attributes(ignore), spacing(next_argument)]]),
    (   sub_string(Whole, 0, 300, _, Why)
    ->  true
    ;   Why = Whole
    ).

% The parent answers the predicates, and lists them after this text as predicate(Name/Arity).

define(Name/Arity) :-
    functor(Head, Name, Arity),
    assertz(vocabulary:(Head :- driver:ask(Head))).

ask(Goal) :-
    Goal =.. [Name|Terms],
    (   maplist(argument, Terms, Arguments)
    ->  true
    ;   format(atom(Why), '~w takes text and numbers of at most 8192 characters', [Name]),
        throw(refused(Why))
    ),
    % An exception between the question and its reply would leave the two sides out of step.
    flag(unanswered, N, N + 1),
    send([[ask, Name|Arguments]]),
    receive(Reply),
    flag(unanswered, M, M - 1),
    (   Reply = refused(_)
    ->  throw(Reply)
    ;   Reply == true
    ).

argument(Term, *) :- var(Term), !.
argument(Term, Term) :-
    ( is_text(Term) -> true ; number(Term) ),
    atom_length(Term, Length),
    Length =< 8192.

% Messages are framed as package isolate says.

receive(Request) :-
    parent(In, _),
    read_string(In, 5, Header),
    (   string_codes(Header, [1, A, B, C, D])
    ->  Length is A << 24 + B << 16 + C << 8 + D,
        read_string(In, Length, Text),
        term_string(Request, Text)
    ;   halt
    ).

send(Rows) :-
    phrase(array(array(text), Rows), Bytes),
    length(Bytes, Length),
    findall(Byte, ( member(Shift, [24, 16, 8, 0]), Byte is Length >> Shift /\ 255 ), Size),
    append([2|Size], Bytes, Frame),
    parent(_, Out),
    format(Out, '~s', [Frame]),
    flush_output(Out).

array(_, []) --> !, `[]`.
array(Item, [First|Rest]) --> `[`, call(Item, First), further(Rest, Item), `]`.

further([], _) --> [].
further([Next|Rest], Item) --> `,`, call(Item, Next), further(Rest, Item).

text(Atomic) --> { atom_string(Atomic, String), string_bytes(String, Bytes, utf8) }, `"`, escaped(Bytes), `"`.

escaped([]) --> [].
escaped([Byte|Bytes]) -->
    (   { Byte >= 32, Byte =\= 34, Byte =\= 92 }
    ->  [Byte]
    ;   { format(codes(Escape), '\\u~|~`0t~16r~4+', [Byte]) }, Escape
    ),
    escaped(Bytes).
