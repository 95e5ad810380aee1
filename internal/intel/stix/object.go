// Package stix reads STIX 2.0 and 2.1 as real feeds send it.
//
// An [Object] is its JSON text: nothing is decoded into Go types and written back,
// so large integers, timestamp digits and unknown properties survive. No schema is
// enforced. A property of an unexpected type counts as absent, and no accessor fails.
//
// [Survey] and [Entries] read an ingest body in memory that depends on the limit for
// one object, never on the body. Everything here is a pure function of its input,
// so a projection that is rebuilt gets the same answers.
package stix

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// maxName is STIX's limit for the name of a property or of a hash algorithm. Each reference and
// each hash carries such a name, so without a bound a small object could yield gigabytes.
const maxName = 250

// Value is a JSON value within an object. The zero Value is an absent one, and is safe to use.
type Value = jsonscan.Value

// Object is a STIX object in valid UTF-8 that repeats no key. It never changes, so goroutines may share it.
type Object struct {
	root     Value
	fields   []jsonscan.Field
	id, kind string
}

// Parse reads one object from a copy of raw. It refuses what [Entries] would reject, at any size.
func Parse(raw []byte) (*Object, error) {
	root, err := jsonscan.Parse(raw)
	if err != nil {
		return nil, fault.Invalid("the object is not valid JSON: %v", err)
	}
	entry := entryOf(root)
	if entry.Rejection != nil {
		return nil, fault.Invalid("%s", entry.Rejection.Message)
	}
	return entry.Object, nil
}

// ParseWithoutID is [Parse] for an object that has yet to be given its id.
func ParseWithoutID(raw []byte) (*Object, error) {
	root, err := jsonscan.Parse(raw)
	if err != nil || !root.IsObject() {
		return nil, fault.Invalid("the body must be one JSON object")
	}
	return Parse(newObject(root).With("id", []byte(`"-"`)).Raw())
}

func newObject(root Value) *Object {
	var usual [32]jsonscan.Field
	fields := usual[:0]
	for field := range root.Fields() {
		fields = append(fields, field)
	}
	o := &Object{root: root, fields: slices.Clone(fields)}
	o.id, o.kind = o.Text("id"), standardType(o.Text("type"))
	return o
}

// ID returns the id, which may be any text, NUL included.
func (o *Object) ID() string { return o.id }

// Type returns the type, which may be any text, NUL included. One of the standard's is in lower case, however it was sent.
func (o *Object) Type() string { return o.kind }

// Raw returns the object as sent, less the white space between tokens. The caller must not change it.
func (o *Object) Raw() []byte { return o.root.Raw() }

// Get returns a top-level property.
func (o *Object) Get(name string) Value { return o.field(name).Value }

// Text returns a top-level property that is a string, or else "".
func (o *Object) Text(name string) string { return text(o.Get(name)) }

// Without returns the object less a top-level property, and otherwise byte for byte the same.
func (o *Object) Without(name string) *Object {
	field := o.field(name)
	switch {
	case !field.Value.Exists():
		return o
	case o.Raw()[field.End] == ',':
		return o.splice(field.Start, field.End+1, nil)
	}
	return o.splice(max(field.Start-1, 1), field.End, nil)
}

// With returns the object with a top-level property replaced in place, or else added at the end,
// and otherwise byte for byte the same. It panics if raw is not JSON.
func (o *Object) With(name string, raw []byte) *Object {
	if field := o.field(name); field.Value.Exists() {
		return o.splice(field.End-len(field.Value.Raw()), field.End, raw)
	}
	member, _ := json.Marshal(name) // a string always encodes
	member = slices.Concat(member, []byte(":"), raw)
	if len(o.fields) > 0 {
		member = slices.Insert(member, 0, ',')
	}
	end := len(o.Raw()) - 1
	return o.splice(end, end, member)
}

// Digest identifies the content. Key order, spacing and the escaping of strings do not change it; all else does.
func (o *Object) Digest() [16]byte {
	// Sorting the members needs room for a second copy.
	sum := sha256.Sum256(o.root.AppendCanonical(make([]byte, 0, 2*len(o.Raw())+64)))
	return [16]byte(sum[:16])
}

func (o *Object) field(name string) jsonscan.Field {
	for i := range o.fields {
		if string(o.fields[i].Name) == name {
			return o.fields[i]
		}
	}
	return jsonscan.Field{}
}

func (o *Object) splice(start, end int, insert []byte) *Object {
	root, err := jsonscan.Parse(slices.Concat(o.Raw()[:start], insert, o.Raw()[end:]))
	if err != nil {
		panic(fmt.Sprintf("stix: the new value is not JSON: %v", err))
	}
	root, _ = root.ValidUTF8()
	return newObject(root)
}

func text(v Value) string {
	s, _ := v.Text()
	return s
}

// texts yields the strings of a list, less the empty ones. Feeds put a lone string where a list is due, so that counts too.
func texts(v Value) iter.Seq[string] {
	return func(yield func(string) bool) {
		if s := text(v); s != "" {
			yield(s)
			return
		}
		for item := range v.Items() {
			if s := text(item); s != "" && !yield(s) {
				return
			}
		}
	}
}

// distinct drops repeats in place, and keeps the order.
func distinct[T comparable](list []T) []T {
	if len(list) < 2 {
		return list
	}
	seen := make(map[T]bool, min(len(list), 1024))
	kept := list[:0]
	for _, item := range list {
		if !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}

func standardType(sent string) string {
	lower := strings.ToLower(strings.TrimSpace(sent))
	if lower == sent {
		return sent
	}
	switch lower {
	case "attack-pattern", "campaign", "course-of-action", "grouping", "identity", "incident", "indicator", "infrastructure",
		"intrusion-set", "location", "malware", "malware-analysis", "note", "observed-data", "opinion", "report", "threat-actor",
		"tool", "vulnerability", "relationship", "sighting", "bundle", "marking-definition", "language-content", "extension-definition":
		return lower
	}
	if IsObservable(lower) {
		return lower
	}
	return sent
}

// IsObservable reports whether a type is one of the standard's observables, which have no times of their own.
func IsObservable(kind string) bool {
	switch kind {
	case "artifact", "autonomous-system", "directory", "domain-name", "email-addr", "email-message", "file", "ipv4-addr", "ipv6-addr",
		"mac-addr", "mutex", "network-traffic", "process", "software", "url", "user-account", "windows-registry-key", "x509-certificate":
		return true
	}
	return false
}
