// Package feed reads a body in any of the ingest formats as STIX entries, in constant memory.
//
// A body is read twice: by [Survey] as it arrives, and by [Entries] from the blob store, perhaps
// many times and by a later release. Each format has a file of its own and a row in formats.
package feed

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/custody/custody/internal/intel/stix"
)

// formats is the table of formats. The first that recognises a body reads it, so STIX, which takes any, is last.
func formats() table {
	return table{
		stixFormat(),
	}
}

// format reads one kind of body. It is given text: gzip is undone, the size is limited, and the encoding is UTF-8.
type format struct {
	// forms are those that survey can find. The log records a body's form, and that alone leads back
	// to its format, so no two formats share one, and none is ever renamed or dropped.
	forms []stix.Form
	// recognises is given the first headBytes of the text, or all of a shorter one.
	recognises func(head []byte) bool
	// survey counts the entries, the rejected ones too, or refuses the whole body with a fault that names the cause.
	survey func(text io.Reader, l stix.Limits) (stix.Layout, error)
	// entries yields what survey counted, from an index on. The same text always gives the same entries,
	// since an ingest resumes by their number. An error is the last thing yielded.
	entries func(text io.Reader, form stix.Form, l stix.Limits, from int) iter.Seq2[stix.Entry, error]
}

const headBytes = 512

// Survey finds the format of a body as it was sent, plain or gzip, and checks it. One that passes has been read to its end.
func Survey(body io.Reader, l stix.Limits) (stix.Layout, error) { return formats().survey(body, l) }

// Entries yields the entries of a body whose form [Survey] has found, starting at index from.
func Entries(body io.Reader, form stix.Form, l stix.Limits, from int) iter.Seq2[stix.Entry, error] {
	return formats().entries(body, form, l, from)
}

type table []format

func (t table) survey(body io.Reader, l stix.Limits) (stix.Layout, error) {
	head, text := peek(stix.Unpack(body, l))
	found := t[slices.IndexFunc(t, func(f format) bool { return f.recognises(head) })]
	layout, err := found.survey(text, l)
	if err != nil {
		return stix.Layout{}, err
	}
	if layout.Count > l.Objects {
		return stix.Layout{}, l.TooManyObjects()
	}
	// The caller stores what is read, so a format that stops early must not cut the evidence short.
	_, err = io.Copy(io.Discard, text)
	return layout, err
}

func (t table) entries(body io.Reader, form stix.Form, l stix.Limits, from int) iter.Seq2[stix.Entry, error] {
	for _, f := range t {
		if slices.Contains(f.forms, form) {
			return f.entries(stix.Unpack(body, l), form, l, from)
		}
	}
	return func(yield func(stix.Entry, error) bool) {
		yield(stix.Entry{}, fmt.Errorf("unknown form of body %q", form))
	}
}

// peek returns the head of a text, and the text from its start. An error within the head
// is left where it happened, for the format to meet and to give its position.
func peek(text io.Reader) (head []byte, whole io.Reader) {
	head, err := io.ReadAll(io.LimitReader(text, headBytes))
	if err != nil {
		text = failedReader{err}
	}
	return head, io.MultiReader(bytes.NewReader(head), text)
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }
