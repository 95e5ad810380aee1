package stix

import (
	"errors"
	"fmt"
	"strings"

	"github.com/custody/custody/internal/intel/stix/pattern"
)

// Values returns the distinct addresses, domains, URLs, mail addresses and hashes that the object holds:
// as an observable, among the observables of a 2.0 observed-data, or as what its STIX pattern looks for.
func (o *Object) Values() []Observable {
	var found observables
	found.add(kindOfType(o.kind), "", o.Text("value"))
	for _, field := range o.fields {
		// A hash there is that of a cited document, not of anything observed.
		if string(field.Name) != "external_references" {
			found.addHashes(field.Name, field.Value)
			field.Value.Walk(found.addHashes)
		}
	}
	if o.kind == "observed-data" {
		for _, inner := range o.Get("objects").Members() {
			found.add(kindOfType(text(inner.Get("type"))), "", text(inner.Get("value")))
		}
	}
	// A pattern that does not parse holds no values. PatternError tells why.
	equalities, _ := o.equalities()
	for _, e := range equalities {
		found.addCompared(e)
	}
	return distinct(found)
}

// PatternError says what is wrong with an indicator's STIX pattern: its syntax, or a hash that
// cannot be one of its algorithm. It is nil for any other object or pattern type, and without a pattern.
func (o *Object) PatternError() error {
	equalities, err := o.equalities()
	for _, e := range equalities {
		algorithm, _ := hashAt(e.Path)
		if digits := hexLength(algorithm); digits > 0 {
			if hash := ParseValue(e.Value).Text; len(hash) != digits || !isHex(hash) {
				return fmt.Errorf("the pattern's %s at byte %d is not %d hexadecimal digits", algorithm, e.Offset, digits)
			}
		}
	}
	return err
}

func (o *Object) equalities() ([]pattern.Equality, error) {
	if o.kind != "indicator" || !o.Get("pattern").Exists() {
		return nil, nil
	}
	if language := o.Text("pattern_type"); language != "" && !strings.EqualFold(language, "stix") {
		return nil, nil
	}
	source, ok := o.Get("pattern").Text()
	if !ok {
		return nil, errors.New("the pattern is not a string")
	}
	return pattern.Parse(source)
}

type observables []Observable

func (found *observables) add(kind Kind, algorithm, value string) {
	if kind == "" {
		return
	}
	if normal := ParseValue(value).Text; normal != "" {
		*found = append(*found, Observable{kind, normal, algorithm})
	}
}

// addHashes takes the hashes from a property, if it is one that holds any.
func (found *observables) addHashes(name []byte, value Value) {
	switch string(name) {
	case "hashes", "file_header_hashes":
		for algorithm, hash := range value.Members() {
			found.add(Hash, HashName(algorithm), text(hash))
		}
	case "imphash":
		found.add(Hash, "IMPHASH", text(value))
	}
}

func (found *observables) addCompared(e pattern.Equality) {
	if algorithm, ok := hashAt(e.Path); ok {
		found.add(Hash, algorithm, e.Value)
		return
	}
	switch last := len(e.Path) - 1; {
	case e.Path[last] != "value":
	case last == 0:
		found.add(kindOfType(e.Type), "", e.Value)
	default:
		found.add(kindOfReferenced(e.Path[last-1], e.Value), "", e.Value)
	}
}

// hashAt reports whether a pattern's path leads to a hash, and by which algorithm if it says.
func hashAt(path []string) (algorithm string, ok bool) {
	last := len(path) - 1
	switch {
	case last > 0 && (path[last-1] == "hashes" || path[last-1] == "file_header_hashes"):
		return HashName(path[last]), true
	case path[last] == "imphash":
		return "IMPHASH", true
	}
	return "", path[last] == "hashes"
}

func kindOfType(stixType string) Kind {
	switch stixType {
	case "ipv4-addr", "ipv6-addr":
		return IP
	case "domain-name":
		return Domain
	case "url":
		return URL
	case "email-addr":
		return Email
	}
	return ""
}

// kindOfReferenced returns the kind of the value that a reference leads to. Where several types
// are allowed, as for dst_ref, only the form tells; a MAC address has none of ours.
func kindOfReferenced(property, value string) Kind {
	switch property {
	case "from_ref", "sender_ref", "to_refs", "cc_refs", "bcc_refs":
		return Email
	}
	if strings.HasSuffix(property, "_ref") || strings.HasSuffix(property, "_refs") {
		return ParseValue(value).Kind
	}
	return ""
}
