package sigma

import (
	"bytes"
	"unicode/utf8"
	"unsafe"

	"github.com/custody/custody/internal/detection/logs"
)

// record is the one record that an index is looking at, as far as its rules name its fields.
type record struct {
	// number counts the records, so that a mark left by an earlier one needs no clearing.
	number uint64
	fields map[string]*field
	// eventID and keywords are also in fields.
	eventID, keywords *field
	// partial is set for Security 4688.
	partial bool

	present []*field
	folded  []byte
}

// field is what the record has under one name.
type field struct {
	cells           []cell
	present, object bool
}

func newRecord() *record {
	r := &record{fields: map[string]*field{}}
	r.eventID, r.keywords = r.field(eventIDField), r.field(anyField)
	return r
}

// field returns the place in which each record's values of that name will be.
func (r *record) field(name string) *field {
	if r.fields[name] == nil {
		r.fields[name] = &field{}
	}
	return r.fields[name]
}

// load moves on to the next record. Its cells share the memory of the fields, and hold only as long as those do.
func (r *record) load(fields []logs.Field, withKeywords bool) {
	for _, f := range r.present {
		*f = field{cells: f.cells[:0]}
	}
	r.keywords.cells = r.keywords.cells[:0]
	r.number, r.present, r.folded = r.number+1, r.present[:0], r.folded[:0]

	for i := range fields {
		from := &fields[i]
		var into *field
		if len(from.Name) > 0 {
			into = r.fields[string(from.Name)]
		}
		if into != nil && !into.present {
			into.present, r.present = true, append(r.present, into)
		}
		switch {
		case from.Kind == logs.Null || from.Kind == logs.Object:
			if into != nil && from.Kind == logs.Object {
				into.object = true
			}
		case into != nil || withKeywords:
			value := r.cellOf(from)
			if into != nil {
				into.cells = append(into.cells, value)
			}
			if withKeywords {
				r.keywords.cells = append(r.keywords.cells, value)
			}
		}
	}
	r.partial = is4688(r.eventID.cells)
}

func (r *record) cellOf(f *logs.Field) cell {
	text := asString(f.Text)
	if f.Kind == logs.Number && bytes.ContainsAny(f.Text, ".eE") {
		text = decimal(text)
	}
	start := len(r.folded)
	r.folded = appendFolded(r.folded, text)
	return cell{text: text, folded: asString(r.folded[start:])}
}

// appendFolded is [fold] without an allocation.
func appendFolded(dst []byte, text string) []byte {
	start := len(dst)
	dst = append(dst, text...)
	tail := dst[start:]
	for i, b := range tail {
		if b >= utf8.RuneSelf {
			dst = dst[:start+i]
			for _, r := range text[i:] {
				dst = utf8.AppendRune(dst, foldRune(r))
			}
			break
		}
		if b-'A' <= 'Z'-'A' {
			tail[i] = b + 'a' - 'A'
		}
	}
	return dst
}

// asString does not copy. That is sound because no matcher keeps a cell's text beyond its own call.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
