package stix

import (
	"cmp"
	"errors"
	"io"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// Form is the way in which a body holds its objects.
type Form string

// The forms. A TAXII envelope is read as a bundle.
const (
	FormBundle Form = "bundle"
	FormArray  Form = "array"
	FormObject Form = "object"
	FormLines  Form = "lines"
)

// Layout is what must be known of a body before its first entry can be read.
type Layout struct {
	Form Form
	// Count includes the entries that will be rejected.
	Count int
	// Column says which column of a table holds the values. It is empty for any other form.
	Column string
}

// Survey checks the whole text that [Unpack] gives. If it passes, [Entries] can fail only as the reader does.
//
// It refuses with [fault.TooLarge] or, giving the position, [fault.Invalid]. The reader's own errors are passed on.
func Survey(text io.Reader, l Limits) (Layout, error) {
	sv := survey{limits: l}
	if err := Scan(text, l, sv.root); err != nil {
		return Layout{}, err
	}
	return sv.layout()
}

// survey gathers what the root shows. Keys come in any order, so the form is known only at the end.
type survey struct {
	limits Limits
	start  jsonscan.Position
	count  int

	isArray  bool
	isLines  bool
	isBundle bool // type is "bundle"
	isTyped  bool // type is any other text but the empty one

	types, lists int  // how often type and objects occur
	hasID        bool // of an object, even one without a type
	hasPaging    bool // of a TAXII envelope, even one without objects

	// bundleErr is what is wrong with the body if it turns out to be a bundle.
	bundleErr error
}

func (sv *survey) root(s *jsonscan.Scanner) error {
	first, err := s.Peek()
	if err != nil {
		return err
	}
	sv.start = s.Position()
	switch first {
	case '[':
		sv.isArray = true
		return sv.list(s)
	case '{':
		if err := s.Object(func(name string) error { return sv.member(s, name) }); err != nil {
			return err
		}
		return sv.furtherLines(s)
	}
	return s.Skip()
}

// furtherLines reads on if the root was one object on one line, and more follows on another.
func (sv *survey) furtherLines(s *jsonscan.Scanner) error {
	end := s.Position()
	trailing := s.End()
	if _, more := errors.AsType[*jsonscan.SyntaxError](trailing); !more || end.Line != sv.start.Line || s.Position().Line == end.Line {
		return trailing
	}
	if layout, err := sv.layout(); err != nil || layout.Form != FormObject {
		return trailing
	}
	count, ok, err := surveyLines(s, sv.limits)
	if err != nil || !ok {
		return cmp.Or(err, trailing)
	}
	sv.isLines, sv.count = true, count
	return nil
}

func (sv *survey) member(s *jsonscan.Scanner, name string) error {
	first, err := s.Peek()
	if err != nil {
		return err
	}
	switch name {
	case "type":
		sv.types++
		if sv.types == 2 {
			sv.bundleErr = fault.Invalid("the bundle repeats type at %v", s.Position())
		}
		if first == '"' {
			return sv.readType(s)
		}
	case "objects":
		sv.lists++
		switch {
		case sv.lists == 2:
			sv.bundleErr = fault.Invalid("the bundle repeats objects at %v", s.Position())
		case sv.lists == 1 && first == '[':
			return sv.list(s)
		case sv.lists == 1:
			sv.bundleErr = fault.Invalid("the bundle's objects must be a list, at %v", s.Position())
		}
	case "id":
		sv.hasID = true
	case "more", "next":
		sv.hasPaging = true
	}
	return s.Skip()
}

func (sv *survey) readType(s *jsonscan.Scanner) error {
	// Room for "bundle" with each letter escaped.
	value, _, err := s.Capture(64)
	switch kind, whole := value.Text(); {
	case standardType(kind) == "bundle":
		sv.isBundle = true
	case kind != "" || !whole:
		sv.isTyped = true
	}
	return err
}

func (sv *survey) list(s *jsonscan.Scanner) error {
	return s.Array(func() error {
		// Until the type is known, this may be a property of one object.
		sv.count++
		if sv.count > sv.limits.Objects && (sv.isArray || sv.isBundle) {
			return sv.limits.TooManyObjects()
		}
		return s.Skip()
	})
}

func (sv *survey) layout() (Layout, error) {
	isEnvelope := !sv.isTyped && (sv.lists > 0 || (sv.hasPaging && !sv.hasID))
	var layout Layout
	switch {
	case sv.isLines:
		layout = Layout{Form: FormLines, Count: sv.count}
	case sv.isArray:
		layout = Layout{Form: FormArray, Count: sv.count}
	case sv.isBundle || isEnvelope:
		if sv.bundleErr != nil {
			return Layout{}, sv.bundleErr
		}
		layout = Layout{Form: FormBundle, Count: sv.count}
	case sv.types > 0 || sv.hasID:
		layout = Layout{Form: FormObject, Count: 1}
	default:
		return Layout{}, fault.Invalid(
			"the value at %v is not a STIX bundle, a TAXII envelope, a STIX object or an array of objects", sv.start)
	}
	if layout.Count > sv.limits.Objects {
		return Layout{}, sv.limits.TooManyObjects()
	}
	return layout, nil
}
