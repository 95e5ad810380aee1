package demo

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/custody/custody/internal/intel/attack"
)

// The markings of TLP 1.0, which STIX 2.1 itself defines.
const (
	tlpClear = "marking-definition--613f2e26-407d-48c7-9eca-b8e91df99dc9"
	tlpGreen = "marking-definition--34098fce-860f-48ae-8e50-ebd3cc5e41da"
	tlpAmber = "marking-definition--f88d31f6-486f-44da-b317-01333bde0b82"
	tlpRed   = "marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed"
)

// observableSpace is the namespace from which STIX derives an observable's id.
const observableSpace = "00abedb4-aa42-466c-9c01-fed23315a9b7"

// batch collects the objects that one source sends together. What is added takes its time and its marking.
type batch struct {
	at      time.Time
	marking string
	objects []object
}

// hoursAgo is a STIX timestamp, counted back from the batch's own time.
func (b *batch) hoursAgo(hours int) string {
	return b.at.Add(-time.Duration(hours) * time.Hour).UTC().Format("2006-01-02T15:04:05.000Z")
}

// observable adds an object that has no times of its own.
func (b *batch) observable(kind string, properties object) object {
	o := object{"type": kind, "spec_version": "2.1", "id": kind + "--" + uuid.NewString(), "object_marking_refs": []string{b.marking}}
	maps.Copy(o, properties)
	b.objects = append(b.objects, o)
	return o
}

// value adds an address, a domain or a URL under the id that every other source would give it.
func (b *batch) value(kind, value string) object {
	name, _ := json.Marshal(object{"value": value}) // text that is written in this package
	return b.observable(kind, object{
		"id": fmt.Sprintf("%s--%s", kind, uuid.NewSHA1(uuid.MustParse(observableSpace), name)), "value": value,
	})
}

func (b *batch) add(kind string, properties object) object {
	o := b.observable(kind, properties)
	o["created"], o["modified"] = b.hoursAgo(0), b.hoursAgo(0)
	return o
}

func (b *batch) relate(source object, relation string, target object) object {
	return b.add("relationship", object{"source_ref": source.id(), "relationship_type": relation, "target_ref": target.id()})
}

func (b *batch) indicator(name, pattern string, confidence int, indicates object) object {
	indicator := b.add("indicator", object{
		"name": name, "pattern": pattern, "pattern_type": "stix", "indicator_types": []string{"malicious-activity"},
		"valid_from": b.hoursAgo(0), "confidence": confidence,
	})
	b.relate(indicator, "indicates", indicates)
	return indicator
}

// uses adds ATT&CK's techniques, under their own ids, as used by an object.
func (b *batch) uses(user object, ids ...string) {
	for _, id := range ids {
		t, _ := attack.Find(id) // an unknown one would have no id, and its rejection would stop the story
		var phases []object
		for _, tactic := range t.Tactics {
			phases = append(phases, object{"kill_chain_name": "mitre-attack", "phase_name": tactic})
		}
		if i := slices.IndexFunc(b.objects, func(o object) bool { return o.id() == t.STIXID }); i >= 0 {
			b.relate(user, "uses", b.objects[i])
			continue
		}
		b.relate(user, "uses", b.add("attack-pattern", object{
			"id": t.STIXID, "name": t.Name, "kill_chain_phases": phases, "object_marking_refs": []string{tlpClear},
			"external_references": []object{{"source_name": "mitre-attack", "external_id": id}},
		}))
	}
}

// from returns the objects with their origin, which a later link then keeps.
func (b *batch) from(origin string) []object {
	for _, o := range b.objects {
		o["x_platform_investigation_origin"] = origin
	}
	return b.objects
}

// stamped returns the objects with the context properties that file them.
func (b *batch) stamped(investigation, origin, linkType string) []object {
	for _, o := range b.from(origin) {
		o["x_platform_investigation_id"] = investigation
		o["x_platform_investigation_link_type"] = linkType
	}
	return b.objects
}

func ids(objects ...object) (all []string) {
	for _, o := range objects {
		all = append(all, o.id())
	}
	return all
}
