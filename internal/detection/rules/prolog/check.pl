% This part of the driver reads a rule into its module, and runs none of it.

:- dynamic mentioned/1, reached/1, opaque/2.

check(Text, Module, Rows) :-
    setup_call_cleanup(
        ( open_string(Text, In), set_prolog_flag(quasi_quotations, true) ),
        read_clauses(In, Clauses, Unread),
        ( close(In), set_prolog_flag(quasi_quotations, false) )),
    (   Unread == []
    ->  call_cleanup(vet(Clauses, Module, Rows),
                     maplist(retractall, [mentioned(_), reached(_), opaque(_, _)]))
    ;   Rows = Unread
    ).

% Reading. A clause is kept as clause(Line, Head, Body).

read_clauses(In, Clauses, Rows) :-
    read_item(In, Item),
    (   Item == end
    ->  Clauses = [], Rows = []
    ;   Item = clause(_, _, _)
    ->  Clauses = [Item|More], read_clauses(In, More, Rows)
    ;   Rows = [Item|More], read_clauses(In, Clauses, More)
    ).

read_item(In, Item) :-
    catch(read_term(In, Term, [ module(vocabulary), double_quotes(atom), term_position(Position),
                                quasi_quotations(Quotations) ]),
          error(syntax_error(What), Where), true),
    (   nonvar(What)
    ->  syntax_diagnostic(What, Where, In, Item)
    ;   Term == end_of_file
    ->  Item = end
    ;   stream_position_data(line_count, Position, Line),
        catch(( parts(Term, Quotations, Head, Body), Item = clause(Line, Head, Body) ),
              Error, ( explain(Error, Why), Item = [diagnostic, Line, Why] ))
    ).

syntax_diagnostic(What, Where, In, [diagnostic, Line, Why]) :-
    (   Where = stream(_, Line, _, _), Line > 0
    ->  true
    ;   line_count(In, Line)
    ),
    functor(What, Name, _),
    atomic_list_concat(Words, '_', Name),
    atomic_list_concat(['syntax error:'|Words], ' ', Why).

parts(_, [_|_], _, _) :- !, refuse('a quasi-quotation is not allowed', []).
parts(Term, _, Head, Body) :-
    (   var(Term) -> Head = Term
    ;   Term = (_ --> _) -> dcg_translate_rule(Term, (Head :- Body))
    ;   Term = (Head :- Body) -> true
    ;   Head = Term, Body = true
    ),
    (   callable(Head)
    ->  functor(Head, Name, Arity),
        forall(reserved(Name/Arity, Format), refuse(Format, [Name/Arity]))
    ;   refuse('a clause must start with the name of a predicate', [])
    ).

reserved(Name/1, 'a directive is not allowed: a rule is only clauses~i') :- memberchk(Name, [:-, ?-]).
reserved((:)/2, 'a clause for another module is not allowed~i').
reserved(Name/2, 'a clause must have the form Head :- Body~i') :- memberchk(Name, [:-, =>, ?=>]).
reserved(Name/_, 'the expansion hook ~q is not allowed') :- memberchk(Name, [term_expansion, goal_expansion]).
reserved(Key, '~q is given to every rule, and cannot be redefined') :- ( fact(Key) ; predicate(Key) ).
reserved(Key, '~q is built in, and cannot be redefined') :- ( current_predicate(system:Key) ; Key == ('|')/2 ).

refuse(Format, Arguments) :-
    format(atom(Why), Format, Arguments),
    throw(refused(Why)).

% Vetting. Each clause is first judged alone, while the rule's predicates are still empty, so that a fault is
% reported where it is written. Then the whole is judged from match/1, which follows goals passed as arguments.

vet(Clauses, Module, Rows) :-
    forall(distinct(Name, name_in(Clauses, Name)), assertz(mentioned(Name))),
    forall(( member(clause(_, Head, _), Clauses), functor(Head, Name, Arity) ), dynamic(Module:Name/Arity)),
    findall(Row, ( member(Clause, Clauses), clause_fault(Clause, Module, Row) ), Alone),
    findall(Row, ( member(Clause, Clauses), literal_call(Clause, Row) ), Calls),
    (   \+ memberchk(clause(_, match(_), _), Clauses)
    ->  Findings = [[diagnostic, 1, 'the rule must define match/1']|Alone]
    ;   Alone \== []
    ->  Findings = Alone
    ;   whole(Clauses, Module, Findings)
    ),
    append(Findings, Calls, Rows).

name_in(Clauses, Name) :-
    member(clause(_, Head, Body), Clauses),
    sub_term(Term, Head-Body),
    (   compound(Term)
    ->  compound_name_arity(Term, Name, _)
    ;   atom(Term), Name = Term
    ).

clause_fault(clause(Line, Head, Body), Module, [diagnostic, Line, Why]) :-
    unsafe(Module:Body, Error),
    (   Error = error(instantiation_error, _)
    ->  assertz(opaque(Head, Line)), fail
    ;   objection(Error, Why)
    ).

whole(Clauses, Module, Rows) :-
    retractall(reached(_)),
    (   member(clause(Line, Head, Body), Clauses),
        catch(( assertz(Module:(Head :- Body)), fail ), Error, true)
    ->  objection(Error, Why),
        Rows = [[diagnostic, Line, Why]]
    ;   unsafe(Module:match(_), Error)
    ->  objection(Error, Why),
        culprit(Error, Clauses, Line),
        Rows = [[diagnostic, Line, Why]]
    ;   findall([needs, Name|Keys], ( fact(Name/Arity), once(reached(Name/Arity)), keys(Name, Clauses, Keys) ), Rows)
    ).

unsafe(Goal, Error) :-
    catch(( \+ safe_goal(Goal), Error = error(instantiation_error, _) ), Error, true).

% culprit finds the innermost of the rule's own predicates on the way to an error.
culprit(error(_, sandbox(_, Parents)), Clauses, Line) :-
    is_list(Parents),
    member(_:Goal, Parents),
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    ( opaque(Head, Line) ; member(clause(Line, Head, _), Clauses) ),
    !.
culprit(_, _, Line) :- opaque(_, Line), !.
culprit(_, Clauses, Line) :- memberchk(clause(Line, match(_), _), Clauses).

objection(error(instantiation_error, _), Why) :-
    !,
    Why = 'the sandbox does not allow a goal or a format that is only known when the rule runs'.
objection(error(existence_error(procedure, Goal), _), Why) :-
    !,
    indicator(Goal, Key),
    format(atom(Why), 'undefined predicate ~q: it is not in the rule, nor among those that the sandbox allows', [Key]).
objection(error(permission_error(call, sandboxed, Inner), sandbox(_, Parents)), Why) :-
    !,
    % The sandbox names what it met deep in a library, and the author knows the goal that led there.
    reverse([Inner|Parents], Chain),
    (   member(Goal, Chain),
        indicator(Goal, Name/Arity),
        mentioned(Name),
        \+ predicate_property(Goal, dynamic),
        \+ predicate_property(Goal, meta_predicate(_))
    ->  Key = Name/Arity
    ;   indicator(Inner, Key)
    ),
    format(atom(Why), '~q is not allowed by the sandbox: a rule has no files, processes or sockets', [Key]).
objection(Error, Why) :-
    explain(Error, Why).

indicator(Qualified, Name/Arity) :-
    strip_module(Qualified, _, Goal),
    functor(Goal, Name, Arity).

% literal_call finds the calls whose arguments the parent can check already.
literal_call(clause(Line, _, Body), [call, Line, Name|Arguments]) :-
    sub_term(Goal, Body),
    compound(Goal),
    compound_name_arguments(Goal, Name, Terms),
    length(Terms, Arity),
    predicate(Name/Arity),
    maplist(argument, Terms, Arguments).

% keys lists the only properties that the rule can ask for, or is empty if it can ask for any.
keys(property, Clauses, Keys) :-
    findall(Use, ( sub_term(Use, Clauses), ( Use == property ; compound(Use), compound_name_arity(Use, property, _) ) ), Uses),
    maplist(literal_key, Uses, Keys),
    !.
keys(_, _, []).

literal_key(property(_, Key, _), Key) :- atom(Key).

% Narrowing the sandbox. It admits goals that keep state between rules, and some by which a goal that it has not
% seen could be called. Libraries use those soundly, so one is refused only if the rule also spells its name:
% the sandbox admits no goal whose name is made at run time.

:- multifile sandbox:safe_primitive/1.

sandbox:safe_primitive(dif:dif(_, _)).

watch_sandbox :-
    wrap_predicate(sandbox:safe_primitive(Goal), driver, Primitive, ( driver:given(Goal) -> true ; driver:admit(Goal), Primitive )),
    wrap_predicate(sandbox:safe_meta(Meta, _), driver, Declared, ( driver:admit(Meta), Declared )).

given(Qualified) :-
    indicator(Qualified, Key),
    ( fact(Key) ; predicate(Key) ),
    assertz(reached(Key)).

admit(Qualified) :-
    strip_module(Qualified, _, Goal),
    functor(Goal, Name, Arity),
    (   mentioned(Name), withheld(Goal, Name, Reason)
    ->  refuse('~q is not allowed by the sandbox: ~w', [Name/Arity, Reason])
    ;   true
    ).

withheld(_, Name, 'a rule keeps no state') :-
    memberchk(Name, [ assert, asserta, assertz, retract, retractall, gensym, undo,
                      b_setval, b_getval, nb_setval, nb_getval, nb_linkval, nb_current,
                      set_prolog_flag, set_prolog_stack,
                      abolish_all_tables, abolish_table_subgoals, current_table, start_tabling, tnot, not_exists ]).
withheld(_, Name, 'a rule has no files, processes or sockets') :-
    memberchk(Name, [use_module, load_files, abort]).
withheld(_, Name, 'a rule cannot inspect the system') :-
    memberchk(Name, [clause, predicate_property, statistics, thread_statistics]).
withheld(_, Name, 'a rule cannot alter a term in place') :-
    memberchk(Name, [setarg, nb_setarg, nb_linkarg, b_set_dict, nb_set_dict, nb_link_dict, put_attr]).
withheld(_, Name, 'it can call any goal') :-
    memberchk(Name, [print_message, message_to_string, debug, assertion, '.']).
withheld(term_string(_, _, _), _, 'its options can call any goal').
withheld(format(Format, _), _, 'the options of ~W can call any goal') :- takes_options(Format).
withheld(format(_, Format, _), _, 'the options of ~W can call any goal') :- takes_options(Format).

takes_options(Format) :-
    ground(Format),
    format_types(Format, Types),
    memberchk(list, Types).
