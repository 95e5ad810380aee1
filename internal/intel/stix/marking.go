package stix

import (
	"encoding/json"
	"slices"
	"strings"
)

// Marking returns the highest level that the object shows by itself, through well-known marking ids
// and tlp: labels, granular markings included. Unresolved holds the distinct other marking ids that it
// refers to: what those mean is for their definitions to say.
func (o *Object) Marking() (level TLP, unresolved []string) {
	mark := func(refs Value) {
		for id := range texts(refs) {
			known := levelOfID(id)
			if known == NoTLP {
				unresolved = append(unresolved, id)
			}
			level = max(level, known)
		}
	}
	mark(o.Get("object_marking_refs"))
	for granular := range o.Get("granular_markings").Items() {
		mark(granular.Get("marking_ref"))
	}
	for label := range texts(o.Get("labels")) {
		level = max(level, levelOfLabel(label))
	}
	if o.HasInvalidMarking() {
		level = Red
	}
	return level, distinct(unresolved)
}

// MarkedAtNeed returns the object with a level, unless it shows one by itself. Other markings that it refers to,
// such as a copyright, stay beside the level. A marking definition is left as it is.
func (o *Object) MarkedAtNeed(level TLP) *Object {
	if level == NoTLP || o.kind == "marking-definition" {
		return o
	}
	if own, _ := o.Marking(); own != NoTLP {
		return o
	}
	refs, _ := json.Marshal(append(slices.Collect(texts(o.Get("object_marking_refs"))), level.MarkingID())) // strings always encode
	return o.With("object_marking_refs", refs)
}

// HasInvalidMarking reports whether a marking property has a shape in which a marking could be overlooked. That counts as red.
func (o *Object) HasInvalidMarking() bool {
	granular := o.Get("granular_markings")
	if !isTextOrTexts(o.Get("object_marking_refs")) || (!isAbsent(granular) && granular.Raw()[0] != '[') {
		return true
	}
	for marking := range granular.Items() {
		ref := marking.Get("marking_ref")
		if !isTextOrTexts(ref) || (isAbsent(ref) && !marking.Get("lang").Exists()) {
			return true
		}
	}
	return false
}

func isAbsent(v Value) bool { return !v.Exists() || string(v.Raw()) == "null" }

func isTextOrTexts(v Value) bool {
	for item := range v.Items() {
		if item.Raw()[0] != '"' {
			return false
		}
	}
	return isAbsent(v) || v.Raw()[0] == '"' || v.Raw()[0] == '['
}

// Defines returns the level that a marking definition names; the highest, if it names several.
// A well-known id keeps its level whatever the definition says.
func (o *Object) Defines() TLP {
	if o.kind != "marking-definition" {
		return NoTLP
	}
	if level := levelOfID(o.id); level != NoTLP {
		return level
	}
	definition := o.Get("definition")
	level := max(levelNamed(text(definition.Get("tlp"))), levelOfLabel(text(definition)))
	for _, extension := range o.Get("extensions").Members() {
		level = max(level, levelNamed(text(extension.Get("tlp_2_0"))))
	}
	// OpenCTI exports its own levels as statements, with the truth in this property.
	level = max(level, levelOfLabel(o.Text("x_opencti_definition")))
	if !strings.EqualFold(o.Text("definition_type"), "statement") {
		level = max(level, levelOfLabel(o.Text("name")))
	}
	return level
}
