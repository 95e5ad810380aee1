package sigma

import (
	"bytes"
	"slices"
)

// denseStates is how many states have a whole row of moves. A scan is nearly always in one of these, the shallowest.
// With a row for every state, the texts of a few thousand rules would take some hundred megabytes.
const denseStates = 2048

// automaton is Aho and Corasick's: it finds all of many texts in one pass, and allocates nothing.
// Its states are numbered by depth, from 0 for the root, so the children of each are adjacent.
type automaton struct {
	states []state
	// labels has the byte that leads to each state from its parent.
	labels []byte
	// output has, for each state, the nearest one at which a text ends: itself, or one along its fallbacks, or else 0.
	output []int32

	// classes numbers the bytes that occur in the texts. All others share class 0.
	classes [256]uint16
	width   int
	dense   []int32
}

type state struct {
	firstChild, endChild int32
	// fallback is the state of the longest proper suffix that is one.
	fallback int32
	// text is the position of the text that ends here, if one does.
	text int32
}

// newAutomaton takes texts that are sorted, distinct and not empty.
func newAutomaton(texts []string) *automaton {
	a := &automaton{states: []state{{}}, labels: []byte{0}, output: []int32{0}, width: 1}
	for _, text := range texts {
		for i := range len(text) {
			if a.classes[text[i]] == 0 {
				a.classes[text[i]] = uint16(a.width)
				a.width++
			}
		}
	}

	// A state stands for the run of texts that share its prefix, and are longer.
	type run struct{ from, to, depth int }
	runs := []run{{0, len(texts), 0}}
	for parent := int32(0); len(runs) > 0; parent++ {
		r := runs[0]
		runs = runs[1:]
		a.states[parent].firstChild = int32(len(a.states))
		for from, to := r.from, r.from; from < r.to; from = to {
			label := texts[from][r.depth]
			for to < r.to && texts[to][r.depth] == label {
				to++
			}
			child := run{from, to, r.depth + 1}
			ends := len(texts[from]) == child.depth
			if ends {
				child.from++
			}
			a.addState(parent, label, from, ends)
			runs = append(runs, child)
		}
		a.states[parent].endChild = int32(len(a.states))
		if parent < denseStates {
			a.addRow(parent)
		}
	}
	a.states, a.labels, a.output = slices.Clone(a.states), slices.Clone(a.labels), slices.Clone(a.output)
	return a
}

// addState relies on the order of depth: every state shallower than the parent has its moves already.
func (a *automaton) addState(parent int32, label byte, text int, ends bool) {
	s := state{text: int32(text)}
	if parent != 0 {
		s.fallback = a.move(a.states[parent].fallback, label)
	}
	output := a.output[s.fallback]
	if ends {
		output = int32(len(a.states))
	}
	a.states, a.labels, a.output = append(a.states, s), append(a.labels, label), append(a.output, output)
}

// addRow copies the moves of a state's fallback, and puts its children over them.
func (a *automaton) addRow(at int32) {
	s := a.states[at]
	a.dense = append(a.dense, make([]int32, a.width)...)
	row := a.dense[int(at)*a.width:]
	copy(row, a.dense[int(s.fallback)*a.width:])
	for child := s.firstChild; child < s.endChild; child++ {
		row[a.classes[a.labels[child]]] = child
	}
}

func (a *automaton) move(at int32, b byte) int32 {
	for at >= denseStates {
		s := &a.states[at]
		if i := bytes.IndexByte(a.labels[s.firstChild:s.endChild], b); i >= 0 {
			return s.firstChild + int32(i)
		}
		at = s.fallback
	}
	return a.dense[int(at)*a.width+int(a.classes[b])]
}

// find calls found with the position of each text that occurs in a value, once for each occurrence.
func (a *automaton) find(value string, found func(text int32)) {
	var at int32
	for i := range len(value) {
		if at < denseStates {
			at = a.dense[int(at)*a.width+int(a.classes[value[i]])]
		} else {
			at = a.move(at, value[i])
		}
		for end := a.output[at]; end != 0; end = a.output[a.states[end].fallback] {
			found(a.states[end].text)
		}
	}
}
