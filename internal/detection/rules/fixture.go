package rules

import (
	"fmt"
	"io"
	"strings"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/jsonscan"
)

const maxWrapping = 8

var errNoList = fault.Invalid("fixture.objects must be a list")

// ReadFixture reads a test's objects: a bundle, a list or one object. A bundle in a list or a bundle stands for its objects.
// It is lax, and gives an object without an id one by its position.
func ReadFixture(fixture []byte) (objects []*stix.Object, err error) {
	root, err := jsonscan.Parse(fixture)
	if err != nil || (root.Raw()[0] != '{' && root.Raw()[0] != '[') {
		return nil, fault.Invalid("fixture must be a bundle, such as {\"type\": \"bundle\", \"objects\": […]}")
	}
	if kind, _ := root.Get("type").Text(); kind == "" && root.Raw()[0] == '{' && !root.Get("objects").Exists() {
		return nil, errNoList
	}
	entries, err := unwrap(root, 0)
	if err != nil {
		return nil, err
	}
	for i, entry := range entries {
		raw := entry.Raw()
		if _, typed := entry.Get("type").Text(); typed && !entry.Get("id").Exists() {
			quoted := entry.Get("type").Raw()
			raw = fmt.Appendf(nil, `{"id":%s--%d",%s`, quoted[:len(quoted)-1], i, raw[1:])
		}
		object, err := stix.Parse(raw)
		if err != nil {
			return nil, fault.Invalid("fixture.objects.%d: %s", i, fault.Message(err))
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// unwrap returns the entries of a list or a bundle, and anything else as it is.
func unwrap(v stix.Value, depth int) (entries []stix.Value, _ error) {
	kind, _ := v.Get("type").Text()
	list := v.Get("objects")
	switch {
	case v.Raw()[0] == '[':
		list = v
	case !strings.EqualFold(kind, "bundle") && (kind != "" || !list.Exists()):
		return []stix.Value{v}, nil
	case list.Exists() && list.Raw()[0] != '[', !list.Exists() && holdsList(v):
		return nil, errNoList
	}
	if depth == maxWrapping {
		return nil, fault.Invalid("fixture has lists or bundles more than %d deep", maxWrapping)
	}
	for item := range list.Items() {
		inner, err := unwrap(item, depth+1)
		if err != nil {
			return nil, err
		}
		entries = append(entries, inner...)
	}
	return entries, nil
}

// holdsList tells a bundle whose objects are under a misspelt key from an empty one.
func holdsList(bundle stix.Value) bool {
	for field := range bundle.Fields() {
		if field.Value.Raw()[0] == '[' {
			return true
		}
	}
	return false
}

// Standalone is the source of objects that are in no workspace, so their markings are resolved among themselves.
func Standalone(objects []*stix.Object) Source {
	return func(w io.Writer) error {
		for _, o := range facts.Marked(objects) {
			if err := facts.Write(w, o.Raw(), o.TLP, o.Live...); err != nil {
				return err
			}
		}
		return nil
	}
}
