package hy

import (
	"errors"
	"math/big"
	"slices"

	"go.starlark.net/starlark"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// object is a STIX object as a dictionary that cannot be changed. A property is converted
// when it is read and is not kept, so walking a large set takes little memory.
type object struct{ source *stix.Object }

func (o object) String() string     { return o.dict().String() }
func (object) Type() string         { return "object" }
func (object) Freeze()              {}
func (object) Truth() starlark.Bool { return true }
func (object) Hash() (uint32, error) {
	return 0, errors.New("an object cannot be a key or in a set: use its id")
}

func (o object) Len() int                   { return o.dict().Len() }
func (o object) Items() []starlark.Tuple    { return o.dict().Items() }
func (o object) Iterate() starlark.Iterator { return o.dict().Iterate() }

func (o object) Get(key starlark.Value) (starlark.Value, bool, error) {
	if name, ok := starlark.AsString(key); ok {
		if property := o.source.Get(name); property.Exists() {
			return convert(property), true, nil
		}
	}
	return starlark.None, false, nil
}

var errReadOnly = errors.New("an object cannot be changed: make a copy with (dict object)")

func (object) SetKey(_, _ starlark.Value) error { return errReadOnly }

func (object) AttrNames() []string { return []string{"get", "items", "keys", "values"} }

func (o object) Attr(name string) (starlark.Value, error) {
	switch {
	case name == "get":
		return positional(name, o.getOrDefault), nil
	case slices.Contains(o.AttrNames(), name):
		return o.dict().Attr(name)
	case slices.Contains(new(starlark.Dict).AttrNames(), name):
		return nil, errReadOnly
	}
	return nil, nil
}

func (o object) getOrDefault(_ *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
	var key, fallback starlark.Value = nil, starlark.None
	if err := starlark.UnpackPositionalArgs("get", args, nil, 1, &key, &fallback); err != nil {
		return nil, err
	}
	if value, found, err := o.Get(key); found {
		return value, err
	}
	return fallback, nil
}

func (o object) dict() *starlark.Dict {
	root, _ := jsonscan.Parse(o.source.Raw()) // An object is valid JSON.
	return convertMembers(root)
}

// convert freezes what it makes, so that a change is refused rather than lost.
func convert(v stix.Value) starlark.Value {
	switch raw := v.Raw(); raw[0] {
	case '"':
		s, _ := v.Text()
		return starlark.String(s)
	case 't', 'f':
		return starlark.Bool(v.Bool())
	case 'n':
		return starlark.None
	case '{':
		return convertMembers(v)
	case '[':
		var items []starlark.Value
		for item := range v.Items() {
			items = append(items, convert(item))
		}
		list := starlark.NewList(items)
		list.Freeze()
		return list
	default:
		if n, whole := new(big.Int).SetString(string(raw), 10); whole {
			return starlark.MakeBigInt(n)
		}
		n, _ := v.Number()
		return starlark.Float(n)
	}
}

func convertMembers(v stix.Value) *starlark.Dict {
	var members []starlark.Tuple
	for name, value := range v.Members() {
		members = append(members, starlark.Tuple{starlark.String(name), convert(value)})
	}
	d := dictOf(members)
	d.Freeze()
	return d
}

func dictOf(members []starlark.Tuple) *starlark.Dict {
	d := starlark.NewDict(len(members))
	for _, member := range members {
		_ = d.SetKey(member[0], member[1]) // A new dictionary takes any string.
	}
	return d
}
