// Package edition compares a body with what its carrier has brought before, and plans the work that is left.
//
// A carrier is a source, or else a sender. A list is one of its editions, or one part of a body, such as a MISP event.
// An object that a body names several times is judged by all those entries together, so an unchanged body changes nothing.
package edition

import (
	"cmp"
	"time"

	"github.com/custody/custody/internal/intel/stix"
)

// Key stands for an object's id.
type Key = [16]byte

// Listed is an object as its carrier last brought it.
type Listed struct {
	Key  Key
	Part string
	// Fingerprint is the sum of those of its entries, and Version names its content to whoever keeps it.
	Fingerprint, Version int64
}

// Scope selects among what a carrier has brought: all its lists, or else some parts, and some objects outside any list.
type Scope struct {
	Tenant, Carrier string
	Whole           bool
	Parts           []string
	Keys            []Key
}

// Comparison is given the entries of a body in order, and what is listed at any time.
// An entry that was listed before it is added is known by its fingerprint, and no object is made of it.
type Comparison struct {
	keyOf         func(id string) Key
	entries       []entry
	objects       []object
	parts         map[string]*part
	byName        map[name]int32
	byFingerprint map[int64]int32
	// rejection is the first.
	rejection *stix.Rejection
}

type part struct {
	name string
	// modified dates its newest version in the body, and known the newest that came before.
	modified, known time.Time
}

type name struct {
	part *part
	key  Key
}

// none is the object of an entry that names none.
const none = -1

// entry has no fingerprint if it is rejected.
type entry struct {
	object      int32
	fingerprint int64
	modified    int64
}

type object struct {
	name
	// These are of the listed object. The version is zero if there is none.
	fingerprint, version int64
	// likeness is set on a new object, if there are listed ones that it could stand in for.
	likeness uint64
}

// New returns an empty comparison.
func New(keyOf func(id string) Key) *Comparison {
	return &Comparison{keyOf: keyOf, parts: map[string]*part{}, byName: map[name]int32{}, byFingerprint: map[int64]int32{}}
}

// List adds an object that the carrier has brought before.
func (c *Comparison) List(l Listed) {
	at := c.find(name{c.part(l.Part), l.Key})
	c.objects[at].fingerprint, c.objects[at].version = l.Fingerprint, l.Version
	c.byFingerprint[l.Fingerprint] = at
}

// Date says when the newest version of a part that came before was modified.
func (c *Comparison) Date(part string, modified time.Time) { c.part(part).known = modified }

// Add adds the body's next entry. One that is rejected keeps its object on the list, if it names one.
func (c *Comparison) Add(e stix.Entry) {
	p := c.part(e.Part)
	if e.PartModified.After(p.modified) {
		p.modified = e.PartModified
	}
	at, known := c.byFingerprint[e.Fingerprint]
	if !known || e.Rejection != nil || c.objects[at].part != p {
		at = none
		if e = Listable(e.Made()); e.ID != "" {
			at = c.find(name{p, c.keyOf(e.ID)})
		}
		if e.Object != nil && c.objects[at].version == 0 && len(c.byFingerprint) > 0 {
			c.objects[at].likeness = likeness(e.Object)
		}
	}
	c.rejection = cmp.Or(c.rejection, e.Rejection)
	c.entries = append(c.entries, entry{at, e.Fingerprint, e.PartModified.UnixMicro()})
}

// maxID is the longest id that a list holds, since a withdrawal must be able to name it.
const maxID = 1024

// Listable rejects an entry, once it is made, that could never be withdrawn again.
func Listable(e stix.Entry) stix.Entry {
	if e.Object != nil && len(e.ID) > maxID {
		e.Object, e.Fingerprint = nil, 0
		e.Rejection = &stix.Rejection{Code: stix.TooLarge, Message: "the id of an object in an edition or a poll may have at most 1,024 bytes"}
	}
	return e
}

// Parts returns those that have been named so far.
func (c *Comparison) Parts() (parts []string) {
	for name := range c.parts {
		if name != "" {
			parts = append(parts, name)
		}
	}
	return parts
}

// Loose returns the objects that have been named so far outside any part.
func (c *Comparison) Loose() (keys []Key) {
	for _, o := range c.objects {
		if o.part.name == "" {
			keys = append(keys, o.key)
		}
	}
	return keys
}

func (c *Comparison) part(name string) *part {
	p := c.parts[name]
	if p == nil {
		p = &part{name: name}
		c.parts[name] = p
	}
	return p
}

func (c *Comparison) find(n name) int32 {
	at, found := c.byName[n]
	if !found {
		at = int32(len(c.objects))
		c.objects, c.byName[n] = append(c.objects, object{name: n}), at
	}
	return at
}

// outdated reports whether the body has only an older version of the part than one that came before.
func (p *part) outdated() bool { return !p.modified.IsZero() && p.modified.Before(p.known) }
