package document

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

// pdfObjects follows references. What is missing or of another type comes back empty.
// Errors are dropped here, since [pdfReader.objects] meets every object once and reports them.
type pdfObjects struct{ document *model.Context }

func (p pdfObjects) numbers() []int { return slices.Sorted(maps.Keys(p.document.Table)) }

func (p pdfObjects) resolve(object types.Object) types.Object {
	const maxReferences = 8
	for range maxReferences {
		if _, isReference := object.(types.IndirectRef); !isReference {
			break
		}
		object, _ = p.document.Dereference(object)
	}
	return object
}

func (p pdfObjects) dict(object types.Object) types.Dict {
	dict, _ := p.resolve(object).(types.Dict)
	return dict
}

// list takes one object for a list of one, as the format does in many places.
func (p pdfObjects) list(object types.Object) types.Array {
	switch resolved := p.resolve(object).(type) {
	case nil:
		return nil
	case types.Array:
		return resolved
	}
	return types.Array{object}
}

// text reads a string or a name.
func (p pdfObjects) text(object types.Object) string {
	object = p.resolve(object)
	if name, isName := object.(types.Name); isName {
		return string(name)
	}
	if text, err := types.StringOrHexLiteral(object); err == nil && text != nil {
		return *text
	}
	return ""
}

func (p pdfObjects) number(object types.Object) float64 {
	number, _ := p.document.DereferenceNumber(object)
	return number
}

// fileName reads a file specification, which is a string or a dictionary.
func (p pdfObjects) fileName(object types.Object) string {
	dict := p.dict(object)
	return cmp.Or(p.text(object), p.text(dict["UF"]), p.text(dict["F"]), p.text(dict["DOS"]), p.text(dict["Unix"]))
}
