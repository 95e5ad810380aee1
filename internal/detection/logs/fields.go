package logs

import "github.com/custody/custody/internal/platform/jsonscan"

// maxName bounds a dotted name, so that a small record cannot yield gigabytes of names.
const maxName = 250

// Field is one value of a record. Name is empty if it would pass 250 bytes.
type Field struct {
	Name []byte
	// Text is a string's content, or a number, true or false as written. It is empty for the other kinds.
	Text []byte
	Kind Kind
}

// Kind is the type of a value.
type Kind = jsonscan.Kind

// The kinds. An empty list is Null. An Object's members follow it as fields of their own.
const (
	String = jsonscan.String
	Number = jsonscan.Number
	Bool   = jsonscan.Bool
	Null   = jsonscan.Null
	Object = jsonscan.Object
)

// Fields returns the record as Sigma sees it: nested names joined by dots, a field for each item of a list, and
// Windows events under Sigma's names. Security 4688 also has Image, ParentImage, ParentProcessId, User, LogonId
// and IntegrityLevel. It is worked out on the first call.
func (r *Record) Fields() []Field {
	if r.flattened {
		return r.fields
	}
	r.flattened, r.fields, r.made = true, r.fields[:0], r.made[:0]
	if r.recognise(); r.event.shape != notWindows {
		r.flattenEvent()
		return r.fields
	}
	for i, n := range r.within(root) {
		r.flatten(bounded(n.Name), i)
	}
	return r.fields
}

func (r *Record) flatten(name []byte, at node) {
	switch n := &r.flat.Nodes[at]; {
	case n.Kind == Object:
		r.put(name, nil, Object)
		for i, member := range r.within(at) {
			r.flatten(r.join(name, '.', member.Name), i)
		}
	case n.Kind == Null, n.Kind == jsonscan.List && n.End == at+1:
		r.put(name, nil, Null)
	case n.Kind == jsonscan.List:
		for i := range r.within(at) {
			r.flatten(name, i)
		}
	default:
		r.put(name, n.Text, n.Kind)
	}
}

func (r *Record) put(name, text []byte, kind Kind) {
	r.fields = append(r.fields, Field{name, text, kind})
}

// putNamed adds a string under one of Sigma's names, unless it is empty.
func (r *Record) putNamed(name string, text []byte) {
	if len(text) > 0 {
		r.put(r.keep(name), text, String)
	}
}

// field returns the text of the first field of that name so far, or nil.
func (r *Record) field(name string) []byte {
	for i := range r.fields {
		if string(r.fields[i].Name) == name {
			return r.fields[i].Text
		}
	}
	return nil
}

func (r *Record) keep(text string) []byte {
	start := len(r.made)
	r.made = append(r.made, text...)
	return r.made[start:]
}

// join returns nothing if the first part is nothing, or the whole would be too long for a name.
func (r *Record) join(first []byte, between byte, second []byte) []byte {
	if len(first) == 0 || len(first)+1+len(second) > maxName {
		return nil
	}
	start := len(r.made)
	r.made = append(append(append(r.made, first...), between), second...)
	return r.made[start:]
}

func bounded(name []byte) []byte {
	if len(name) > maxName {
		return nil
	}
	return name
}
