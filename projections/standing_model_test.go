package projections_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/queries"
)

// This file is the plain model that standing_test.go holds the tables to. It keeps every step, and judges by all of them each time.

type plainSource struct {
	id       string
	expires  bool
	listedAt time.Time
}

type plainIngest struct {
	id string
	// source is nil for a body that names none.
	source  *plainSource
	edition bool
	part    string
	time    time.Time
}

// plainList is a way to be carried. Without a part, only an edition of its source withdraws from it.
type plainList struct {
	source *plainSource
	listed bool
	part   string
}

func (i *plainIngest) list() plainList { return plainList{i.source, i.edition || i.part != "", i.part} }

// ends holds for the ways from which the ingest withdraws.
func (i *plainIngest) ends(list plainList, _ time.Time) bool {
	return i.list().listed && list.source == i.source && list.part == i.part
}

// plainVersion is an indicator of one domain, which differs with its variant.
type plainVersion struct {
	object, day, variant int
	revoked              bool
	tlp                  stix.TLP
}

func plainID(object int) string {
	return fmt.Sprintf("indicator--00000000-0000-4000-8000-%012d", object)
}

func plainDomain(object, variant int) string { return fmt.Sprintf("o%d-v%d.example", object, variant) }

func (v plainVersion) String() string {
	return fmt.Sprintf(`{"type":"indicator","spec_version":"2.1","id":%q,"modified":"2026-01-%02dT00:00:00Z","name":"plain",`+
		`"pattern_type":"stix","pattern":"[domain-name:value = '%s']","revoked":%t,"object_marking_refs":[%q]}`,
		plainID(v.object), v.day, plainDomain(v.object, v.variant), v.revoked, v.tlp.MarkingID())
}

// plainStep is an arrival, or without a version a withdrawal.
type plainStep struct {
	ingest  *plainIngest
	object  int
	version *plainVersion
}

type plainRetraction struct {
	id     string
	source *plainSource
	ingest *plainIngest
}

type plainModel struct {
	steps       []plainStep
	retractions []plainRetraction
}

func (m plainModel) retracted(i *plainIngest) bool {
	return slices.ContainsFunc(m.retractions, func(r plainRetraction) bool {
		return r.ingest == i || (r.source != nil && r.source == i.source)
	})
}

type plainObject struct {
	arrived, revoked bool
	// current is nil if the object is retracted.
	current *plainVersion
	// tlp is the highest of the versions that are as new as the current one, or newer, retracted or not.
	tlp stix.TLP
	// carried holds when it last arrived in each way that still carries it.
	carried map[plainList]time.Time
}

func (m plainModel) object(n int) plainObject {
	o := plainObject{carried: map[plainList]time.Time{}}
	var versions []*plainVersion
	for _, step := range m.steps {
		if step.object == n && step.version != nil {
			o.arrived, versions = true, append(versions, step.version)
		}
		switch {
		case step.object != n || m.retracted(step.ingest):
		case step.version == nil:
			maps.DeleteFunc(o.carried, step.ingest.ends)
		default:
			o.carried[step.ingest.list()], o.revoked = step.ingest.time, o.revoked || step.version.revoked
			if o.current == nil || step.version.day >= o.current.day {
				o.current = step.version
			}
		}
	}
	for _, v := range versions {
		if o.current == nil || v.day >= o.current.day {
			o.tlp = max(o.tlp, v.tlp)
		}
	}
	return o
}

func (o plainObject) canBeWithdrawnBy(i *plainIngest) bool {
	for list, seen := range o.carried {
		if i.ends(list, seen) {
			return true
		}
	}
	return false
}

// through returns the sources that carry the object and have not let it expire. Nil stands for a sender.
func (o plainObject) through(now time.Time) (sources []*plainSource) {
	for list, seen := range o.carried {
		if list.source != nil && list.listed && list.source.listedAt.After(seen) {
			seen = list.source.listedAt
		}
		if list.source == nil || !list.source.expires || seen.Add(24*time.Hour).After(now) {
			sources = append(sources, list.source)
		}
	}
	return sources
}

func (o plainObject) reason(now time.Time) value.Reason {
	unless := func(holds bool, reason value.Reason) value.Reason {
		if holds {
			return ""
		}
		return reason
	}
	return cmp.Or(unless(o.current != nil, value.Retracted), unless(!o.revoked, value.Revoked),
		unless(len(o.carried) > 0, value.Withdrawn), unless(o.through(now) != nil, value.Expired))
}

// worth counts objects for values, since no two share one.
func (m plainModel) worth(source *plainSource, now time.Time) (worth queries.Worth) {
	for n := range plainObjects {
		o := m.object(n)
		if slices.ContainsFunc(slices.Collect(maps.Keys(o.carried)), func(list plainList) bool { return list.source == source }) {
			worth.Objects++
		}
		if through := o.through(now); o.reason(now) == "" && slices.Contains(through, source) {
			worth.LiveValues++
			if len(slices.Compact(through)) == 1 {
				worth.OnlyHere++
			}
		}
	}
	return worth
}
