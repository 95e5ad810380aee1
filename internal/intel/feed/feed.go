// Package feed reads a body in any of the ingest formats as STIX entries.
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

	"github.com/zeebo/xxh3"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

// formats is the table of formats. Where the sender names none, the first that recognises a body reads it,
// so STIX, which takes any, is last.
func formats() table {
	return table{
		listFormat(),
		csvFormat(),
		textFormat(),
		mispFormat(),
		stixFormat(),
	}
}

// format reads one kind of body. It is given text: gzip is undone, the size is limited, and the encoding is UTF-8.
type format struct {
	// name is what a sender calls it, in [Options].
	name string
	// forms are those that survey can find. The log records a body's form, and that alone leads back
	// to its format, so no two formats share one, and none is ever renamed or dropped.
	forms []stix.Form
	// recognises is given the first headBytes of the text, or all of a shorter one.
	// It is nil for a format that must be named.
	recognises func(head []byte) bool
	// refuses are the appearances of a body that this format would misread, and not refuse by itself.
	refuses []appearance
	// survey counts the entries, the rejected ones too, or refuses the whole body with a fault that names the cause.
	survey func(text io.Reader, o Options, l stix.Limits) (stix.Layout, error)
	// entries yields what survey counted, from an index on. The same text always gives the same entries,
	// since an ingest resumes by their number. An error is the last thing yielded.
	// An entry has an Object, or else Make and a Fingerprint of all that Make depends on.
	entries func(text io.Reader, layout stix.Layout, o Options, l stix.Limits, from int) iter.Seq2[stix.Entry, error]
}

const headBytes = 16 << 10

// Survey finds the form of a body as it was sent, plain or gzip, and checks it. One that passes has been read to its end.
func Survey(body io.Reader, o Options, l stix.Limits) (stix.Layout, error) {
	return formats().survey(body, o, l)
}

// Entries yields the entries of a body, starting at index from. Of the layout that [Survey] found,
// it needs the form and the column. Objects without a TLP of their own are given that of the options.
func Entries(body io.Reader, layout stix.Layout, o Options, l stix.Limits, from int) iter.Seq2[stix.Entry, error] {
	return formats().entries(body, layout, o, l, from)
}

// Skim is [Entries] for a caller that will pass over most of them. Each has its Index, Part, Fingerprint and Rejection,
// but its Object and ID only once it is [stix.Entry.Made], which for a list or a table is most of the work.
func Skim(body io.Reader, layout stix.Layout, o Options, l stix.Limits, from int) iter.Seq2[stix.Entry, error] {
	return formats().skim(body, layout, o, l, from)
}

// HasParts reports whether the entries of a form may have a [stix.Entry.Part].
func HasParts(form stix.Form) bool { return form == formMISP }

type table []format

func (t table) survey(body io.Reader, o Options, l stix.Limits) (stix.Layout, error) {
	o, err := t.check(o)
	if err != nil {
		return stix.Layout{}, err
	}
	head, text := peek(stix.Unpack(body, l))
	layout, err := t.choose(o.Format, head).surveyOrAdvise(head, text, o, l)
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

// surveyOrAdvise is survey with refusals that say what the body looks like, and what to do.
func (f format) surveyOrAdvise(head []byte, text io.Reader, o Options, l stix.Limits) (stix.Layout, error) {
	looks, advice := describe(head)
	if slices.Contains(f.refuses, looks) {
		return stix.Layout{}, fault.Invalid("%s", advice)
	}
	layout, err := f.survey(text, o, l)
	switch {
	case fault.KindOf(err) != fault.KindInvalid, looks == looksUnknown, looks == looksJSON:
	case looks == looksProse && f.name != Text:
		err = fault.Invalid("%s; %s", fault.Message(err), advice)
	case f.name == STIX || f.name == MISP:
		err = fault.Invalid("%s", advice) // where it stops being JSON is of no help
	}
	return layout, err
}

// choose takes a name that check has passed. STIX is the default, so naming it is the same as naming none.
func (t table) choose(name string, head []byte) format {
	return t[slices.IndexFunc(t, func(f format) bool {
		if name == "" || name == STIX {
			return f.recognises != nil && f.recognises(head)
		}
		return f.name == name
	})]
}

func (t table) entries(body io.Reader, layout stix.Layout, o Options, l stix.Limits, from int) iter.Seq2[stix.Entry, error] {
	return func(yield func(stix.Entry, error) bool) {
		for entry, err := range t.skim(body, layout, o, l, from) {
			if !yield(entry.Made(), err) {
				return
			}
		}
	}
}

func (t table) skim(body io.Reader, layout stix.Layout, o Options, l stix.Limits, from int) iter.Seq2[stix.Entry, error] {
	return func(yield func(stix.Entry, error) bool) {
		at := slices.IndexFunc(t, func(f format) bool { return slices.Contains(f.forms, layout.Form) })
		if at < 0 {
			yield(stix.Entry{}, fmt.Errorf("unknown form of body %q", layout.Form))
			return
		}
		level, err := o.level()
		if err != nil {
			yield(stix.Entry{}, err)
			return
		}
		for entry, err := range t[at].entries(stix.Unpack(body, l), layout, o, l, from) {
			if !yield(marked(entry, level), err) {
				return
			}
		}
	}
}

// marked gives an entry the level of the options, in its object and in its fingerprint.
func marked(entry stix.Entry, level stix.TLP) stix.Entry {
	switch unmarked := entry.Make; {
	case entry.Object != nil:
		entry.Object = entry.Object.MarkedAtNeed(level)
		entry.Fingerprint = int64(xxh3.Hash(entry.Object.Raw())) | 1
	case unmarked != nil:
		entry.Make = func() *stix.Object { return unmarked().MarkedAtNeed(level) }
		entry.Fingerprint = (entry.Fingerprint ^ int64(xxh3.HashString(level.String()))) | 1
	}
	return entry
}

// count surveys a body by reading its entries.
func count(entries iter.Seq2[stix.Entry, error], l stix.Limits) (int, error) {
	var c stix.Counter
	for entry, err := range entries {
		if err == nil {
			err = c.Add(entry.Rejection)
		}
		if err != nil {
			return 0, err
		}
		if c.Count > l.Objects {
			return 0, l.TooManyObjects()
		}
	}
	return c.Count, nil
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
