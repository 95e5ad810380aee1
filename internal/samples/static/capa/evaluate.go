package capa

// truth is ordered so that "and" is the least of its parts and "or" the greatest.
type truth uint8

const (
	no      truth = iota
	unknown       // rests on something that cannot be seen
	likely        // holds for the file, but was asked of a part of it
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// not never turns doubt into a match.
func (t truth) not() truth {
	if t == unknown || t == likely {
		return unknown
	}
	return yes - t
}

// evaluation is the work of matching one file.
type evaluation struct {
	*Rules
	file    *file
	truths  []truth
	started []bool
	done    []bool
	cyclic  bool
}

// evaluate returns the truth of every rule.
func evaluate(r *Rules, f Features) []truth {
	n := len(r.rules)
	e := evaluation{Rules: r, file: newFile(r, f), truths: make([]truth, n), started: make([]bool, n), done: make([]bool, n)}
	for i := range n {
		e.rule(i)
	}
	// A rule that met itself took itself as unknown. What was learnt since
	// goes round again; each rule can become more certain only twice.
	for pass := 0; e.cyclic && pass < 2*n; pass++ {
		e.cyclic = false
		for i := range n {
			if t := e.node(&r.rules[i].Root, yes); t != e.truths[i] {
				e.truths[i], e.cyclic = t, true
			}
		}
	}
	return e.truths
}

func (e *evaluation) rule(i int) truth {
	switch {
	case e.done[i]:
	case e.started[i]:
		e.cyclic = true
		return unknown
	default:
		e.started[i] = true
		e.truths[i] = e.node(&e.rules[i].Root, yes)
		e.done[i] = true
	}
	return e.truths[i]
}

// node evaluates n in a scope where a feature of the file is worth found.
func (e *evaluation) node(n *node, found truth) truth {
	switch n.Op {
	case opAtLeast:
		return e.atLeast(n.Min, n.Children, found)
	case opNot:
		return e.node(&n.Children[0], found).not()
	case opSubscope:
		return min(e.node(&n.Children[0], likely), likely)
	case opCount:
		return e.count(&n.Children[0], n.Min, n.Max, found)
	case opFormat, opOS, opArch:
		return e.file.matchesPlatform(n)
	case opMatch:
		return min(e.match(n.Text), found)
	default:
		return e.count(n, 1, unbounded, found)
	}
}

// atLeast is the need-th greatest truth among the children.
func (e *evaluation) atLeast(need int, children []node, found truth) truth {
	var tally [yes + 1]int
	for i := range children {
		if tally[yes] >= need || len(children)-tally[no] < need {
			break
		}
		tally[e.node(&children[i], found)]++
	}
	switch {
	case len(children)-tally[no] < need:
		return no
	case tally[yes] >= need:
		return yes
	case tally[yes]+tally[likely] >= need:
		return likely
	}
	return unknown
}

// match is the best of the rules that have a name or lie in a namespace.
func (e *evaluation) match(name string) truth {
	rules := e.named[name]
	if rules == nil {
		return unknown
	}
	best := no
	for _, i := range rules {
		best = max(best, e.rule(i))
	}
	return best
}

// count says whether a feature occurs from least to most times.
func (e *evaluation) count(feature *node, least, most int, found truth) truth {
	low, high := e.file.occurrences(feature)
	if feature.Op == opMatch {
		switch t := e.match(feature.Text); t {
		case no:
			high = 0
		case likely, yes:
			low, found = 1, min(found, t)
		}
	}
	switch {
	case high < least:
		return no
	case low > most:
		return found.not()
	case low < least || high > most:
		return unknown
	case low == 0: // holds for every part of the file too
		return yes
	}
	return found
}
