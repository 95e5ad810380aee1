package edition

import (
	"cmp"

	"github.com/zeebo/xxh3"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

// Difference is the outcome of a comparison. It counts objects, not entries.
type Difference struct {
	Added, Changed, Unchanged int
	// Lacking are the versions of the listed objects that the body lacks. Give each to [Difference.Withdraw].
	Lacking []Listed
	Plan    Plan

	// kept counts the listed objects that the body names, and lost those that it lacks and has nothing in place of.
	kept, lost int
	usable     bool
	rejection  *stix.Rejection
	// fresh counts the added objects of each likeness.
	fresh map[uint64]int
}

// presence is what a body has of one object.
type presence struct {
	named         bool
	entries, last int
	fingerprint   int64
}

// Difference ends the comparison. The plan passes over the entries that change nothing, if it is asked to.
func (c *Comparison) Difference(passOver bool) *Difference {
	d := &Difference{rejection: c.rejection, fresh: map[uint64]int{}}
	present := make([]presence, len(c.objects))
	for index, e := range c.entries {
		if e.object == none {
			continue
		}
		d.usable = d.usable || e.fingerprint != 0
		if p := c.objects[e.object].part; p.outdated() || e.modified < p.modified.UnixMicro() {
			d.Plan.Outdated.add(index)
			continue
		}
		p := &present[e.object]
		p.named = true
		if e.fingerprint != 0 {
			p.entries, p.last, p.fingerprint = p.entries+1, index, p.fingerprint+e.fingerprint
		}
	}
	for at, o := range c.objects {
		d.count(o, present[at])
	}
	for index, e := range c.entries {
		if e.fingerprint == 0 || d.Plan.Outdated.Has(index) {
			continue
		}
		switch o, p := c.objects[e.object], present[e.object]; {
		case passOver && o.version != 0 && o.fingerprint == p.fingerprint:
			d.Plan.PassOver.add(index)
		case p.entries > 1 && index == p.last:
			d.Plan.setFingerprint(index, p.fingerprint)
		}
	}
	return d
}

func (d *Difference) count(o object, p presence) {
	listed := o.version != 0
	switch {
	case listed && (p.named || o.part.outdated()):
		d.kept++
	case listed:
		d.Lacking = append(d.Lacking, Listed{Key: o.key, Part: o.part.name, Fingerprint: o.fingerprint, Version: o.version})
	}
	switch {
	case p.entries == 0:
	case !listed:
		d.Added++
		d.fresh[o.likeness]++
	case o.fingerprint == p.fingerprint:
		d.Unchanged++
	default:
		d.Changed++
	}
}

// Withdraw plans that a lacking object leaves its list.
func (d *Difference) Withdraw(part string, lacking *stix.Object) {
	if d.Plan.Withdraw == nil {
		d.Plan.Withdraw = map[string][]string{}
	}
	d.Plan.Withdraw[part] = append(d.Plan.Withdraw[part], lacking.ID())
	if like := likeness(lacking); d.fresh[like] > 0 {
		d.fresh[like]--
	} else {
		d.lost++
	}
}

// Doubt refuses a whole edition that is more likely a mistake than the truth.
// An object that has only been given a new id is not missed.
func (d *Difference) Doubt() error {
	switch last := d.kept + len(d.Lacking); {
	case !d.usable && d.rejection != nil:
		return fault.Invalid("every entry of the edition is rejected, so nothing was changed; the first: %s", d.rejection.Message)
	case !d.usable:
		return fault.Invalid("the edition is empty, so nothing was changed; if that is right, force it")
	case 2*d.lost > last:
		return fault.Invalid(
			"the edition lacks %d of the last one's %d objects, which is more than half, so nothing was changed; if that is right, force it",
			d.lost, last)
	}
	return nil
}

// likeness is the same for objects that say the same thing under different ids.
func likeness(o *stix.Object) uint64 {
	return xxh3.HashString(o.Type() + "\x00" + cmp.Or(o.Text("pattern"), o.Label()))
}
