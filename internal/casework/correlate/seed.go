package correlate

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// The kinds of seed, besides those of [stix.Kind].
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
	case string(stix.Domain), string(stix.URL):
		// A host may have one label, and a URL no more than its host.
		if value := stix.ParseValue(typed); found.Kind != string(stix.IP) && !strings.Contains(value.Text, " ") &&
			(kind == string(stix.URL) || !strings.ContainsAny(value.Text, "/@:")) {
			return Seed{kind, value.Text}, nil
		}
		fallthrough
	case string(stix.IP), string(stix.Email), string(stix.Hash), CVE, Technique:
		return Seed{}, fault.Invalid("%s does not have the form of the type %s; with the type auto it is read as %s",
			field, kind, found.Kind)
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
	if value := stix.ParseValue(typed); value.Kind != "" && !strings.Contains(input.Refang(typed), " ") {
		return Seed{string(value.Kind), value.Text}
	}
	return Seed{Name, typed}
}

// Named reports whether the seed names an object, which is then its node, rather than a value that many may hold.
func (s Seed) Named() bool { return slices.Contains([]string{CVE, Technique, Name, STIXID}, s.Kind) }

// Address returns the one address of a seed that is one, which a range may also hold.
func (s Seed) Address() (netip.Addr, bool) {
	address, err := netip.ParseAddr(s.Value)
	return address.WithZone(""), err == nil && s.Kind == string(stix.IP)
}

// NodeID returns the STIX id of the seed's node.
func (s Seed) NodeID() string {
	if object, ok := s.Object(time.Time{}); ok {
		return object.ID()
	}
	return s.Value
}

// Object writes the seed's node as STIX. A STIX id says nothing that could be written.
func (s Seed) Object(created time.Time) (author.Object, bool) {
	value := author.Object{"value": s.Value}
	switch s.Kind {
	case string(stix.IP):
		if strings.Contains(s.Value, ":") {
			return author.Observable("ipv6-addr", value), true
		}
		return author.Observable("ipv4-addr", value), true
	case string(stix.Domain):
		return author.Observable("domain-name", value), true
	case string(stix.URL):
		return author.Observable("url", value), true
	case string(stix.Email):
		return author.Observable("email-addr", value), true
	case string(stix.Hash):
		algorithm := stix.ParseValue(s.Value).Algorithm
		if !slices.Contains([]string{"MD5", "SHA-1", "SHA-256", "SHA-512", "SSDEEP", "TLSH"}, algorithm) {
			algorithm = "x_unknown"
		}
		return author.Observable("file", author.Object{"hashes": author.Object{algorithm: s.Value}}), true
	case CVE:
		return author.New(author.ID("vulnerability", s.Value), created).With("name", s.Value).
			With("external_references", []author.Object{{"source_name": "cve", "external_id": s.Value}}), true
	case Technique:
		return author.Technique(s.Value), true
	case Name:
		// Nothing says whether it names a group, a tool or a victim.
		return author.New(author.ID("identity", stix.FoldName(s.Value)), created).With("name",
			s.Value).With("identity_class", "unknown"), true
	}
	return nil, false
}
