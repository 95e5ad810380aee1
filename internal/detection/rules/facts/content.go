package facts

import (
	"errors"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
)

// valueTest finds values as the workspace's search does.
// An address also matches a range that holds it, and a range all that it overlaps.
func valueTest(kind value.Kind, typed string, also func(objectValue) bool) (test, error) {
	wanted := value.Parse(typed)
	network, isNetwork := wanted.Network()
	if kind == value.IP && typed != Any && !isNetwork {
		return nil, errors.New("the value is neither an address nor a CIDR range")
	}
	matches := func(held value.Value) bool {
		if !isNetwork {
			return typed == Any || held.Text == wanted.Text
		}
		other, ok := held.Network()
		return ok && network.Overlaps(other)
	}
	return func(s *Set) finding {
		var ids []string
		for _, held := range s.values() {
			if argumentMatches(string(kind), string(held.Kind)) && matches(held.Value) && also(held) {
				ids = append(ids, held.object.ID())
			}
		}
		return foundAny(ids)
	}, nil
}

func hasValue(kind value.Kind) func([]string) (test, error) {
	return func(args []string) (test, error) {
		return valueTest(kind, args[0], func(objectValue) bool { return true })
	}
}

func hasHash(args []string) (test, error) {
	algorithm := args[0]
	if algorithm != Any {
		algorithm = value.HashName(algorithm)
	}
	return valueTest(value.Hash, args[1], func(held objectValue) bool { return argumentMatches(algorithm, held.Algorithm) })
}

// hasIndicator takes a kind of value, the STIX type that holds one, or the name of a hash.
func hasIndicator(args []string) (test, error) {
	return indicatorTest(args, func(objectValue) bool { return true })
}

func hasLiveIndicator(args []string) (test, error) {
	return indicatorTest(args, func(held objectValue) bool { return held.live })
}

func indicatorTest(args []string, also func(objectValue) bool) (test, error) {
	kind, algorithm := value.Kind(strings.ToLower(args[0])), Any
	switch kind {
	case Any, value.IP, value.Domain, value.URL, value.Email, value.Hash:
	case "ipv4-addr", "ipv6-addr", "ipv4", "ipv6":
		kind = value.IP
	case "domain-name":
		kind = value.Domain
	case "email-addr":
		kind = value.Email
	case "file":
		kind = value.Hash
	case "md5", "sha1", "sha-1", "sha256", "sha-256", "sha512", "sha-512":
		kind, algorithm = value.Hash, value.HashName(args[0])
	default:
		return nil, errors.New("the type must be one of ip, domain, url, email, hash, a hash's name, or *")
	}
	return valueTest(kind, args[1], func(held objectValue) bool {
		return held.object.Type() == "indicator" && argumentMatches(algorithm, held.Algorithm) && also(held)
	})
}

func hasCVE(args []string) (test, error) {
	if _, ok := stix.ParseCVE(args[0]); !ok && args[0] != Any {
		return nil, errors.New("the id must have the form CVE-2024-0001")
	}
	return anyObject(func(o Object) bool { return o.CVE() != "" && argumentMatches(args[0], o.CVE()) })
}

func hasTechnique(args []string) (test, error) {
	id, ok := attack.ParseID(args[0])
	if !ok && id != Any {
		return nil, errors.New("the id must have the form T1059 or T1059.004")
	}
	return anyObject(func(o Object) bool {
		return o.Type() == "attack-pattern" && (id == Any || attack.Covers(id, o.Technique()))
	})
}

func hasName(types ...string) func([]string) (test, error) {
	return func(args []string) (test, error) {
		name := stix.FoldName(args[0])
		return anyObject(func(o Object) bool {
			return slices.Contains(types, o.Type()) && (name == Any || slices.Contains(o.Names(), name))
		})
	}
}

func hasType(args []string) (test, error) {
	return anyObject(func(o Object) bool { return argumentMatches(args[0], o.Type()) })
}

// hasRelationship reads the type of an end that is not in the set from its id, so the end need not have come in the same ingest.
func hasRelationship(args []string) (test, error) {
	return func(s *Set) finding {
		typeOf := func(id string) string {
			if end := s.ByID(id); end != nil {
				return end.Type()
			}
			kind, _, _ := strings.Cut(id, "--")
			return kind
		}
		return foundAny(s.where(func(o Object) bool {
			return o.Type() == "relationship" &&
				argumentMatches(args[0], typeOf(o.Text("source_ref"))) &&
				argumentMatches(args[1], o.Text("relationship_type")) && argumentMatches(args[2], typeOf(o.Text("target_ref")))
		}))
	}, nil
}
