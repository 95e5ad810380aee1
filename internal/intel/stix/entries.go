package stix

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// Entry is one element of a body: an object, or the reason why it is none.
type Entry struct {
	Index int
	// Object is nil exactly when Rejection is not, once the entry is [Entry.Made].
	Object *Object
	// Make stands in for Object in an entry that is not made yet. It may be called at any time.
	Make func() *Object
	// Fingerprint is the same for entries that give the same object in the same way. It is zero only for a rejected one.
	Fingerprint int64
	// ID of a rejected entry is empty if it could not be found.
	ID        string
	Rejection *Rejection
	// Warning says what of the entry could not be read, although it gives an object.
	Warning *Rejection
	// Recoded says that bytes which were not UTF-8 have been read as Windows-1252.
	Recoded bool
	// Part names the part of the body that is an edition of its own, such as a MISP event by its UUID. It is empty outside one.
	Part string
	// PartModified dates this version of the part.
	PartModified time.Time
}

// Made returns the entry with its object.
func (e Entry) Made() Entry {
	if e.Make != nil {
		e.Object, e.Make = e.Make(), nil
		e.ID = e.Object.ID()
	}
	return e
}

// Rejection says why an entry cannot be ingested. The message quotes nothing from it.
type Rejection struct{ Code, Message string }

// The codes of a [Rejection].
const (
	NotAnObject  = "not_an_object"
	MissingType  = "missing_type"
	MissingID    = "missing_id"
	DuplicateKey = "duplicate_key"
	TooLarge     = "too_large"
)

var errStopped = errors.New("the caller has stopped iterating")

// Entries yields the entries of a text whose form [Survey] has found, starting at index from.
// Earlier ones are passed over without being kept. An error is the last thing yielded.
func Entries(text io.Reader, form Form, l Limits, from int) iter.Seq2[Entry, error] {
	if form == FormLines {
		return lineEntries(text, l, from)
	}
	return func(yield func(Entry, error) bool) {
		err := Scan(text, l, func(s *jsonscan.Scanner) error {
			index := -1
			return eachEntry(s, form, func() error {
				index++
				if index < from {
					return s.Skip()
				}
				entry, err := readEntry(s, l.ObjectBytes)
				if err != nil {
					return err
				}
				entry.Index = index
				if !yield(entry, nil) {
					return errStopped
				}
				return nil
			})
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Entry{}, err)
		}
	}
}

func eachEntry(s *jsonscan.Scanner, form Form, read func() error) error {
	switch form {
	case FormObject:
		return read()
	case FormArray:
		return s.Array(read)
	case FormBundle:
		return s.Object(func(name string) error {
			if name == "objects" {
				return s.Array(read)
			}
			return s.Skip()
		})
	}
	return fmt.Errorf("unknown form of body %q", form)
}

func readEntry(s *jsonscan.Scanner, limit input.Size) (Entry, error) {
	first, err := s.Peek()
	if err != nil {
		return Entry{}, err
	}
	if first != '{' {
		return entryOf(Value{}), s.Skip()
	}
	root, head, err := s.Capture(int(limit))
	if err != nil {
		return Entry{}, err
	}
	if !root.Exists() {
		rejection := &Rejection{TooLarge, fmt.Sprintf("the object is larger than the limit of %v", limit)}
		return Entry{ID: idWithin(head), Rejection: rejection}, nil
	}
	return entryOf(root), nil
}

// entryOf decides whether a value is an object that can be ingested.
func entryOf(root Value) Entry {
	root, recoded := root.ValidUTF8()
	o := newObject(root)
	entry := Entry{ID: o.id, Recoded: recoded}
	switch {
	case !root.IsObject():
		entry.Rejection = &Rejection{NotAnObject, "the entry is not a JSON object"}
	case root.RepeatsName():
		entry.Rejection = &Rejection{DuplicateKey, "the object repeats a key"}
	case o.kind == "":
		entry.Rejection = &Rejection{MissingType, "the object's type must be a string that is not empty"}
	case o.id == "":
		entry.Rejection = &Rejection{MissingID, "the object's id must be a string that is not empty"}
	default:
		entry.Object = o
	}
	return entry
}

// idWithin looks for the id in the first bytes of an object.
func idWithin(head []byte) string {
	var id Value
	s := jsonscan.NewScanner(bytes.NewReader(head), jsonscan.MaxDepth)
	// The text is cut short, so reading it always ends in an error.
	_ = s.Object(func(name string) error {
		if name != "id" {
			return s.Skip()
		}
		id, _, _ = s.Capture(int(input.KiB))
		return errStopped
	})
	id, _ = id.ValidUTF8()
	return text(id)
}
