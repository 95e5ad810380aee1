package stix

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/input"
)

// Standing is what a workspace knows of an object beyond the version at hand.
type Standing struct {
	// Revoked is set if any version was, which is final.
	Revoked bool
	// Derived is set if only Custody or its users wrote this version, and nobody has sent it.
	Derived bool
	// Retracted is set if all that brought it is retracted, and Withdrawn if all that listed it have dropped it.
	Retracted, Withdrawn bool
	// Expires is when the last of its sources stops vouching for it, if all of them do.
	Expires *time.Time
}

// Indicated returns the actionable values of an indicator, each with what decides whether it is live.
func (o *Object) Indicated(s Standing) (all []value.Indicated) {
	if o.kind != "indicator" {
		return nil
	}
	for _, held := range o.Held() {
		if held.Actionable {
			all = append(all, o.Indicates(held.Value, s))
		}
	}
	return all
}

// Indicates is [Object.Indicated] for one of those values.
func (o *Object) Indicates(v value.Value, s Standing) value.Indicated {
	types := slices.Collect(texts(o.Get("indicator_types")))
	if types == nil {
		types = slices.Collect(texts(o.Get("labels"))) // as in STIX 2.0
	}
	from, _ := input.Time("valid_from", cmp.Or(o.Text("valid_from"), "0001-01-01T00:00:00Z")) // what cannot be read is no bound
	says := func(word string) bool {
		return slices.ContainsFunc(types, func(t string) bool { return strings.EqualFold(t, word) })
	}
	// The one hash that an analysis writes an indicator for is its sample's.
	origin, _ := o.Origin()
	proven := origin == Sandbox && v.Kind == value.Hash && says("malicious-activity")
	return value.Indicated{
		Value: v, Revoked: s.Revoked || o.Get("revoked").Bool(), Benign: says("benign"),
		Unproven: s.Derived && (origin == Sandbox || origin == RedTeam) && !proven,
		From:     from, Until: o.Time("valid_until"), Retracted: s.Retracted, Withdrawn: s.Withdrawn,
	}.Ending(s.Expires)
}

// Time returns a timestamp, or zero. Feeds write the epoch or a far future for a time that they do not know.
func (o *Object) Time(property string) time.Time {
	stamp := o.Text(property)
	if stamp == "" {
		return time.Time{}
	}
	t, err := input.Time(property, stamp)
	if err != nil || t.Year() <= 1970 || t.Year() > 2999 {
		return time.Time{}
	}
	return t
}
