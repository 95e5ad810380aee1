package logs

import (
	"iter"

	"github.com/custody/custody/internal/platform/jsonscan"
	"github.com/custody/custody/internal/platform/truncate"
)

const maxExample = 2 << 10

// Record is one record of a log. Only its syntax is read at once, and the rest when it is asked for.
type Record struct {
	// Line is where it began in the body, from 1.
	Line int
	// Raw is a JSON object within the segment. A row of a table has its columns' names, and a line the name message.
	Raw []byte

	flat   jsonscan.Flat
	stated Source

	// recognised is set once shown and event are this record's.
	recognised bool
	shown      Source
	event      windowsEvent
	// services has the names that records have given their logs, so that each is allocated once.
	services map[string]string

	// flattened is set once fields is this record's. Made has the names and values that are not in Raw.
	flattened bool
	fields    []Field
	made      []byte
}

// node is an index among a record's values. The root is no one's member, so zero also means none.
type node = int32

const root node = 0

func (r *Record) parse(text []byte) (int, error) {
	size, err := r.flat.Parse(text)
	r.Raw, r.recognised, r.flattened = text[:size], false, false
	return size, err
}

// Strings yields every string value, at any depth, with its escapes undone.
func (r *Record) Strings() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		nodes := r.flat.Nodes
		for i := range nodes {
			if nodes[i].Kind == String && !yield(nodes[i].Text) {
				return
			}
		}
	}
}

// Get returns the text of the first string or number under a dotted name, whether nested or spelt with dots, or nil.
// It goes by the record's own names, and does not need Fields.
func (r *Record) Get(name string) []byte { return r.find(root, name) }

func (r *Record) find(parent node, name string) []byte {
	nodes := r.flat.Nodes
	for i := parent + 1; i < nodes[parent].End; i = nodes[i].End {
		n := &nodes[i]
		switch size := len(n.Name); {
		case size == len(name):
			if string(n.Name) == name && (n.Kind == String || n.Kind == Number) {
				return n.Text
			}
		case n.Kind == Object && size < len(name) && name[size] == '.' && string(n.Name) == name[:size]:
			if text := r.find(i, name[size+1:]); text != nil {
				return text
			}
		}
	}
	return nil
}

// Example returns the record as valid UTF-8, cut at 2 KiB.
func (r *Record) Example() string {
	return truncate.Bytes(string(r.Raw[:min(len(r.Raw), maxExample)]), maxExample)
}

// within yields the members of an object, or the items of a list.
func (r *Record) within(parent node) iter.Seq2[node, *jsonscan.Node] {
	return func(yield func(node, *jsonscan.Node) bool) {
		nodes := r.flat.Nodes
		for i := parent + 1; i < nodes[parent].End && yield(i, &nodes[i]); {
			i = nodes[i].End
		}
	}
}

// member returns the first member of that name, or zero.
func (r *Record) member(parent node, name string) node {
	for i, n := range r.within(parent) {
		if string(n.Name) == name {
			return i
		}
	}
	return 0
}
