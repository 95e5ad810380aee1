package facts

import (
	"fmt"
	"slices"
	"strings"
)

// Any stands for any value of an argument.
const Any = "*"

// Signature is a predicate's name, and the fewest and the most arguments that it takes.
type Signature struct {
	Name     string
	Min, Max int
}

// finding is a predicate's answer. Where it does not hold, ids are the objects in the way, if any are.
type finding struct {
	holds   bool
	ids     []string
	message string
}

type test func(*Set) finding

type predicate struct {
	Signature
	// prepare reads the arguments, so that a bad one shows before the rule runs.
	prepare func(args []string) (test, error)
}

var predicates = []predicate{
	{Signature{"has_indicator", 2, 2}, hasIndicator},
	{Signature{"has_live_indicator", 2, 2}, hasLiveIndicator},
	{Signature{"has_ip", 1, 1}, hasValue("ip")},
	{Signature{"has_domain", 1, 1}, hasValue("domain")},
	{Signature{"has_url", 1, 1}, hasValue("url")},
	{Signature{"has_email", 1, 1}, hasValue("email")},
	{Signature{"has_hash", 2, 2}, hasHash},
	{Signature{"has_cve", 1, 1}, hasCVE},
	{Signature{"has_ttp", 1, 1}, hasTechnique},
	{Signature{"has_malware", 1, 1}, hasName("malware")},
	{Signature{"has_threat_actor", 1, 1}, hasName("threat-actor", "intrusion-set")},
	{Signature{"has_campaign", 1, 1}, hasName("campaign")},
	{Signature{"stix_type", 1, 1}, hasType},
	{Signature{"stix_rel", 3, 3}, hasRelationship},
	{Signature{"count_indicators", 1, 2}, countIndicators},
	{Signature{"confidence_above", 1, 1}, confidenceAbove},
	{Signature{"tlp_at_most", 1, 1}, tlpAtMost},
	{Signature{"observed_after", 1, 1}, observedAfter},
	{Signature{"observed_before", 1, 1}, observedBefore},
}

// Names lists every predicate.
func Names() []Signature {
	all := make([]Signature, len(predicates))
	for i, p := range predicates {
		all[i] = p.Signature
	}
	return all
}

// Check says in a sentence what is wrong with a call of a predicate, if anything is.
func Check(name string, args ...string) error {
	_, err := prepare(name, args)
	return err
}

func prepare(name string, args []string) (test, error) {
	i := slices.IndexFunc(predicates, func(p predicate) bool { return p.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("there is no predicate %.60s", name)
	}
	p := predicates[i]
	if len(args) < p.Min || len(args) > p.Max {
		count := fmt.Sprint(p.Min)
		if p.Max > p.Min {
			count += fmt.Sprint(" or ", p.Max)
		}
		return nil, fmt.Errorf("%s has %d arguments, and takes %s", name, len(args), count)
	}
	trimmed := make([]string, len(args))
	for i, arg := range args {
		trimmed[i] = strings.TrimSpace(arg)
	}
	test, err := p.prepare(trimmed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return test, nil
}

// foundAny holds if it found any object.
func foundAny(ids []string) finding {
	ids = slices.Compact(ids)
	switch len(ids) {
	case 0:
		return finding{message: "no object matches"}
	case 1:
		return finding{true, ids, "1 object matches"}
	}
	return finding{true, ids, fmt.Sprintf("%d objects match", len(ids))}
}

func (s *Set) where(wanted func(Object) bool) (ids []string) {
	for _, o := range s.objects {
		if wanted(o) {
			ids = append(ids, o.ID())
		}
	}
	return ids
}

func anyObject(wanted func(Object) bool) (test, error) {
	return func(s *Set) finding { return foundAny(s.where(wanted)) }, nil
}

func argumentMatches(wanted, got string) bool { return wanted == Any || strings.EqualFold(wanted, got) }
