package correlate

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// The kinds of seed, besides those of [value.Kind].
const (
	CVE       = "cve"
	Technique = "technique"
	Name      = "name"
	STIXID    = "stix_id"
)

const maxSeedLength = 2048

var stixIDForm = regexp.MustCompile(`(?i)^[a-z][a-z0-9-]*--[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// Seed is a value in the form in which it is looked for.
type Seed struct{ Kind, Value string }

// ParseSeeds is [ParseSeed] for a field into which a list of values may have been pasted.
func ParseSeeds(field, kind, typed string) (seeds []Seed, err error) {
	parts := strings.FieldsFunc(value.Refang(typed), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	values := len(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return seedByForm(part).Kind == Name }))
	oneURL := seedByForm(typed).Kind == string(value.URL) && values < len(parts)
	switch {
	case values == 0 || len(parts) == 1 || oneURL || strings.EqualFold(strings.TrimSpace(kind), Name):
		parts = []string{typed}
	case values < len(parts):
		return nil, fault.Invalid("%s mixes values with other text; give each as a seed of its own, or this one the type name", field)
	}
	for _, part := range parts {
		seed, err := ParseSeed(field, kind, part)
		if err != nil {
			return nil, err
		}
		seeds = append(seeds, seed)
	}
	return seeds, nil
}

// mistypedForm is what was meant as an address, a range, a URL, a mail address or a hash.
var mistypedForm = regexp.MustCompile(`^(\d+(\.\d+){3,}([/:]\d*)?|[[:xdigit:]]*(:[[:xdigit:]]*){2,}(/\d*)?|\w+://.*|\S+@\S*|[[:xdigit:]]{28,})$`)

// ParseSeed reads a seed as it was typed. With any kind but a known one, the value's form decides.
func ParseSeed(field, kind, typed string) (Seed, error) {
	typed = strings.Join(strings.Fields(typed), " ")
	if typed == "" || utf8.RuneCountInString(typed) > maxSeedLength {
		return Seed{}, fault.Invalid("%s must be from 1 to %d characters long", field, maxSeedLength)
	}
	if err := input.Text(field, typed); err != nil {
		return Seed{}, err
	}
	found := seedByForm(typed)
	switch kind = strings.ToLower(strings.TrimSpace(kind)); kind {
	case found.Kind:
	case Name:
		return Seed{Name, typed}, nil
	case STIXID:
		if prefix, _, ok := strings.Cut(typed, "--"); !ok || prefix == "" {
			return Seed{}, fault.Invalid("%s is not a STIX id, such as malware--…", field)
		}
		return Seed{STIXID, typed}, nil
	case string(value.Domain), string(value.URL):
		// A host may have one label, and a URL no more than its host.
		if v := value.Parse(typed); found.Kind != string(value.IP) && !strings.Contains(v.Text, " ") &&
			(kind == string(value.URL) || !strings.ContainsAny(v.Text, "/@:")) {
			return Seed{kind, v.Text}, nil
		}
		fallthrough
	case string(value.IP), string(value.Email), string(value.Hash), CVE, Technique:
		return Seed{}, fault.Invalid("%s does not have the form of the type %s; with the type auto it is read as %s",
			field, kind, found.Kind)
	}
	if kind != Name && found.Kind == Name && mistypedForm.MatchString(value.Refang(typed)) {
		return Seed{}, fault.Invalid("%s looks like an address, a URL or a hash, and is not a valid one; "+
			"correct it, or give it the type name", field)
	}
	return found, nil
}

func seedByForm(typed string) Seed {
	if id, ok := stix.ParseCVE(typed); ok {
		return Seed{CVE, id}
	}
	if id, ok := attack.ParseID(typed); ok {
		return Seed{Technique, id}
	}
	if stixIDForm.MatchString(typed) {
		return Seed{STIXID, typed}
	}
	if v := value.Parse(typed); v.Kind != "" && !strings.Contains(value.Refang(typed), " ") {
		return Seed{string(v.Kind), v.Text}
	}
	return Seed{Name, typed}
}

// Named reports whether the seed names an object, which is then its node, rather than a value that many may hold.
func (s Seed) Named() bool { return slices.Contains([]string{CVE, Technique, Name, STIXID}, s.Kind) }

// Address returns the one address of a seed that is one.
func (s Seed) Address() (netip.Addr, bool) {
	network, ok := s.Held().Network()
	return network.Addr(), ok && network.IsSingleIP() && s.Kind == string(value.IP)
}

// Held returns the seed as objects hold it. What an earlier release stored is brought into today's canonical form.
func (s Seed) Held() value.Value { return value.Parse(s.Value) }

// NodeID returns the STIX id of the seed's node.
func (s Seed) NodeID() string {
	if object, ok := s.Object(time.Time{}); ok {
		return object.ID()
	}
	return s.Value
}

// Object writes the seed's node as STIX. A STIX id says nothing that could be written.
func (s Seed) Object(created time.Time) (author.Object, bool) {
	observed := author.Object{"value": s.Value}
	switch s.Kind {
	case string(value.IP):
		if strings.Contains(s.Value, ":") {
			return author.Observable("ipv6-addr", observed), true
		}
		return author.Observable("ipv4-addr", observed), true
	case string(value.Domain):
		return author.Observable("domain-name", observed), true
	case string(value.URL):
		return author.Observable("url", observed), true
	case string(value.Email):
		return author.Observable("email-addr", observed), true
	case string(value.Hash):
		algorithm := value.Parse(s.Value).Algorithm
		if !slices.Contains([]string{"MD5", "SHA-1", "SHA-256", "SHA-512", "SSDEEP", "TLSH"}, algorithm) {
			algorithm = "x_unknown"
		}
		return author.Observable("file", author.Object{"hashes": author.Object{algorithm: s.Value}}), true
	case CVE:
		return author.Vulnerability(s.Value, created), true
	case Technique:
		return author.Technique(s.Value), true
	case Name:
		// Nothing says whether it names a group, a tool or a victim.
		return author.New(author.ID("identity", stix.FoldName(s.Value)), created).With("name",
			s.Value).With("identity_class", "unknown"), true
	}
	return nil, false
}
