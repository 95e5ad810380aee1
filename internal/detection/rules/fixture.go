package rules

import (
	"fmt"
	"io"
	"slices"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// ReadFixture reads a test's objects: a bundle, a list or one object.
// It is lax, and gives an object without an id one by its position.
func ReadFixture(fixture []byte) (objects []*stix.Object, err error) {
	root, err := jsonscan.Parse(fixture)
	if err != nil || (root.Raw()[0] != '{' && root.Raw()[0] != '[') {
		return nil, fault.Invalid("fixture must be a bundle, such as {\"type\": \"bundle\", \"objects\": […]}")
	}
	kind, _ := root.Get("type").Text()
	entries := []stix.Value{root}
	switch list := root.Get("objects"); {
	case root.Raw()[0] == '[':
		entries = slices.Collect(root.Items())
	case kind != "bundle" && kind != "":
	case list.Exists() && list.Raw()[0] == '[', !list.Exists() && kind == "bundle":
		entries = slices.Collect(list.Items())
	default:
		return nil, fault.Invalid("fixture.objects must be a list")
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
