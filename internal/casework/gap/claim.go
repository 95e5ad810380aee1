package gap

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/casework/dossier"
)

// claim is something that a hypothesis can assert, and the evidence without which it is only a guess.
type claim struct {
	id, kind, severity string
	// name completes "claims …", and lacks "the evidence holds no …".
	name, lacks, action string
	// phrases are found as whole words, in the form of [words].
	phrases []string
	// An object is such evidence by its type, by a type that it describes, or by the kind of a value that it holds.
	types  []string
	values []value.Kind
}

func claims() []claim {
	network := []string{"ipv4-addr", "ipv6-addr", "domain-name", "url", "network-traffic", "autonomous-system", "infrastructure"}
	addresses := []value.Kind{value.IP, value.Domain, value.URL}
	return []claim{{
		id: "c2-without-network", kind: Coverage, severity: High,
		name: "command and control", lacks: "address, domain, URL or network traffic",
		action:  "Search DNS, proxy and firewall logs for the channel, and file the addresses or domains that it uses.",
		phrases: []string{"command and control", "c2", "c2s", "c and c", "cnc", "beacon", "beacons", "beaconing", "ta0011"},
		types:   network, values: addresses,
	}, {
		id: "exfiltration-without-network", kind: Coverage, severity: High,
		name: "exfiltration", lacks: "address, domain, URL or network traffic",
		action:  "Search flow and proxy logs for the transfer, and file its destination.",
		phrases: []string{"exfiltration", "exfiltrate", "exfiltrates", "exfiltrated", "exfiltrating", "exfil", "data theft", "ta0010"},
		types:   network, values: addresses,
	}, {
		id: "phishing-without-mail", kind: Coverage, severity: Medium,
		name: "phishing", lacks: "mail message, mail address or URL",
		action: "Get the lure from the mail gateway or a recipient, and file its sender and links.",
		phrases: []string{
			"phishing", "phish", "phished", "spearphishing", "spearphish", "malspam", "bec", "business email compromise", "t1566",
		},
		types: []string{"email-message", "email-addr", "url"}, values: []value.Kind{value.Email, value.URL},
	}, {
		id: "ransomware-without-file", kind: Coverage, severity: Medium,
		name: "ransomware", lacks: "file or file hash",
		action:  "Recover the encryptor or the ransom note from an affected host, and file its hash.",
		phrases: []string{"ransomware", "ransom", "raas", "t1486"},
		types:   []string{"file", "artifact"}, values: []value.Kind{value.Hash},
	}, {
		id: "lateral-movement-without-host", kind: Coverage, severity: Medium,
		name: "lateral movement", lacks: "host",
		action:  "Search logon and remote execution logs, and file the addresses of the hosts at both ends.",
		phrases: []string{"lateral movement", "laterally", "pass the hash", "pass the ticket", "psexec", "ta0008"},
		types:   []string{"ipv4-addr", "ipv6-addr", "mac-addr", "infrastructure", "hostname", "x-opencti-hostname", "x-oca-asset"},
		values:  []value.Kind{value.IP},
	}, {
		id: "attribution-without-actor", kind: Attribution, severity: High,
		name: "an attribution", lacks: "technique, threat actor or intrusion set",
		action: "File the techniques that were observed and the actor that they point to. Shared infrastructure alone does not attribute.",
		phrases: []string{
			"attribution", "attributed", "attributable", "threat actor", "threat group", "intrusion set",
			"nation state", "state sponsored", "apt",
		},
		types: []string{"attack-pattern", "threat-actor", "intrusion-set"},
	}}
}

func claimRules() (list []rule) {
	for _, c := range claims() {
		list = append(list, rule{c.id, c.kind, c.severity, c.find})
	}
	return list
}

// find looks at all that is filed, not only at what the hypothesis cites: citing nothing is a gap of its own.
func (c claim) find(r *review) []Gap {
	met := sync.OnceValue(func() bool { return slices.ContainsFunc(r.items, c.metBy) })
	return eachHypothesis(func(r *review, h dossier.Hypothesis) *Gap {
		if h.Status == refuted || !c.madeBy(h) || met() {
			return nil
		}
		return &Gap{
			Description:     fmt.Sprintf("The hypothesis %s claims %s, but the evidence holds no %s.", quote(h.Title), c.name, c.lacks),
			SuggestedAction: c.action, AffectedNodes: r.filed(h.Supporting).ids(),
		}
	})(r)
}

func (c claim) madeBy(h dossier.Hypothesis) bool {
	for _, text := range append([]string{h.Title, h.Description}, h.Tags...) {
		said := words(text)
		if slices.ContainsFunc(c.phrases, func(phrase string) bool { return strings.Contains(said, " "+phrase+" ") }) {
			return true
		}
	}
	return false
}

// groupName is a numbered name for an actor, such as APT29 or FIN7.
var groupName = regexp.MustCompile(`\b(?:apt|fin|unc)\d+\b`)

// words returns a text's words in lower case, each between spaces. An ampersand reads as "and", and a group's name as "apt".
func words(text string) string {
	text = groupName.ReplaceAllString(strings.ReplaceAll(strings.ToLower(text), "&", " and "), "apt")
	var list []string
	for field := range strings.FieldsSeq(text) {
		// The c2 in c2.example.org claims nothing.
		if !isValue(strings.TrimFunc(field, isSeparator)) {
			list = append(list, strings.FieldsFunc(field, isSeparator)...)
		}
	}
	return " " + strings.Join(list, " ") + " "
}

func isValue(field string) bool {
	return !strings.HasPrefix(field, "attack.") && !strings.HasPrefix(field, "t1") && value.Parse(field).Kind != ""
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// patternType finds the object types that a pattern compares, and patternText its string constants.
var (
	patternType = regexp.MustCompile(`([a-z][a-z0-9-]*):`)
	patternText = regexp.MustCompile(`'(?:[^'\\]|\\.)*'`)
)

func (c claim) metBy(e *parsedItem) bool {
	types := []string{e.Type}
	if e.Type == "indicator" && e.object.PatternError() == nil && slices.Contains([]string{"", "stix"}, e.object.Text("pattern_type")) {
		for _, match := range patternType.FindAllStringSubmatch(patternText.ReplaceAllString(e.object.Text("pattern"), ""), -1) {
			types = append(types, match[1])
		}
	}
	if e.Type == "observed-data" {
		for _, inner := range e.object.Get("objects").Members() {
			kind, _ := inner.Get("type").Text()
			types = append(types, kind)
		}
	}
	if slices.ContainsFunc(types, func(kind string) bool { return slices.Contains(c.types, kind) }) {
		return true
	}
	// A certificate's fingerprint is a hash, but not a file's.
	return len(c.values) > 0 && !slices.Contains(types, "x509-certificate") &&
		slices.ContainsFunc(e.object.Values(), func(v value.Value) bool { return slices.Contains(c.values, v.Kind) })
}
