package stix

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix/pattern"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/truncate"
)

// longestUndeclared is the longest text that is tried as a value in a property that does not say that it holds one.
const longestUndeclared = 4096

// Held is a value that an object holds.
type Held struct {
	value.Value
	// Actionable is set if the value by itself satisfies the object's pattern.
	Actionable bool
	// formless is set if only its place gives it its kind.
	formless bool
}

// AppendKey appends the key that a search for the text will ask for, which goes by the form alone.
func (h Held) AppendKey(key []byte) []byte {
	if h.formless {
		return value.Parse(h.Text).AppendKey(key)
	}
	return h.Value.AppendKey(key)
}

// Values returns the distinct addresses, domains, URLs, mail addresses and hashes that the object holds.
func (o *Object) Values() (values []value.Value) {
	for _, held := range o.Held() {
		if held.Kind != value.Name {
			values = append(values, held.Value)
		}
	}
	return values
}

// Held returns the distinct values, names of files and the like included, that are the whole of a property
// at any depth, or that the object's STIX pattern looks for. Each is [Printable].
func (o *Object) Held() []Held {
	var found heldValues
	// A pattern that does not parse holds no values. PatternError tells why.
	equalities, _ := o.equalities()
	for _, e := range equalities {
		if v, wellFormed := valueAt(e.Type, e.Path, e.Value); v.Kind != "" {
			found = append(found, Held{v, e.Alone && wellFormed, !wellFormed})
		}
	}
	path := make([]string, 0, 8)
	for _, field := range o.fields {
		found.addProperty(o.kind, path, field.Name, field.Value)
	}
	return found.distinct()
}

// mostHeld bounds the values of one object. They are indexed in one transaction, for which every tenant's reads wait.
// Indexing only the first would not do: the disclosure check must know each value of a marked object.
const mostHeld = 50_000

// TooManyValues returns the rejection of an object that holds more values than may be indexed, or else nil.
func (o *Object) TooManyValues() *Rejection {
	if len(o.Raw()) < mostHeld*len(`"a",`) || len(o.Held()) <= mostHeld {
		return nil
	}
	return &Rejection{TooLarge, fmt.Sprintf("the object holds more than %d values; send them in several objects", mostHeld)}
}

type heldValues []Held

func (found *heldValues) addProperty(stixType string, path []string, name []byte, v Value) {
	if !neverHoldsValue(name) {
		found.add(stixType, path, name, v)
	}
}

func (found *heldValues) add(stixType string, path []string, name []byte, v Value) {
	switch raw := v.Raw(); raw[0] {
	case '"':
		declared := string(name) == "value" || slices.Contains(path, "hashes")
		if !declared && (len(raw) > longestUndeclared || !mayBeValue(stixType, name, raw)) {
			return
		}
		if held, wellFormed := valueAt(stixType, append(path, string(name)), text(v)); held.Kind != "" {
			*found = append(*found, Held{Value: held, formless: !wellFormed})
		}
	case '[':
		for item := range v.Items() {
			found.add(stixType, path, name, item)
		}
	case '{':
		// The observables of a 2.0 observed-data have types of their own.
		if stixType == "observed-data" && len(path) == 1 && path[0] == "objects" {
			stixType, path = text(v.Get("type")), nil
		} else {
			path = append(path, string(name))
		}
		for field := range v.Fields() {
			found.addProperty(stixType, path, field.Name, field.Value)
		}
	}
}

// mayBeValue spares most properties the parsing.
func mayBeValue(stixType string, name, raw []byte) bool {
	if isNameProperty(stixType, "", string(name)) {
		return true
	}
	marked := len(raw) > value.HexLength("MD5")
	for _, c := range raw {
		if c == ' ' {
			return false
		}
		marked = marked || c == '.' || c == ':' || c == '['
	}
	return marked || string(name) == "name" || string(name) == "imphash"
}

// neverHoldsValue knows the properties that are STIX's own frame, or that cite and describe.
func neverHoldsValue(name []byte) bool {
	switch string(name) {
	case "type", "id", "created", "modified", "valid_from", "valid_until", "pattern", "description", "labels",
		"external_references", "schema", "granular_markings":
		return true
	}
	for _, suffix := range []string{"_ref", "_refs", "aliases"} {
		if len(name) >= len(suffix) && string(name[len(name)-len(suffix):]) == suffix {
			return true
		}
	}
	return false
}

// valueAt reads the text at a path in an object of a type. Its form decides its kind, unless the property is known to be
// a name or a version. Text that lacks the form which its place declares is kept, to be searched for.
func valueAt(stixType string, path []string, text string) (v value.Value, wellFormed bool) {
	property, parent := path[len(path)-1], ""
	if len(path) > 1 {
		parent = path[len(path)-2]
	}
	text = Printable(text)
	if isNameProperty(stixType, parent, property) {
		if text = strings.TrimSpace(text); text == "" {
			return v, false
		}
		return value.Value{Kind: value.Name, Text: text}, false
	}
	if strings.HasSuffix(strings.ToLower(property), "version") {
		return v, false
	}
	v = value.Parse(text)
	declared := kindOfType(stixType)
	if algorithm, ok := hashAt(path); ok {
		declared = value.Hash
		if algorithm != "" && (v.Kind == value.Hash || v.Kind == "") {
			v.Algorithm = algorithm
		}
	} else if property == "value" && slices.Contains([]string{"from_ref", "sender_ref", "to_refs", "cc_refs", "bcc_refs"}, parent) {
		declared = value.Email
	} else if len(path) > 1 || property != "value" {
		declared = ""
	}
	switch {
	case v.Kind == value.Domain && property != "value" && !value.HasKnownSuffix(v.Text):
		return value.Value{}, false // as com.vendor.product
	case v.Kind != "" || v.Text == "":
		return v, true
	}
	v.Kind = declared
	// A host may have one label.
	return v, declared == value.Domain && value.Parse(v.Text+".example").Kind == value.Domain
}

func isNameProperty(stixType, parent, property string) bool {
	switch property {
	case "path", "file_name", "filename", "file_path", "process_name", "command_line", "cwd", "account_login", "subject":
		return true
	case "name":
		return strings.HasSuffix(parent, "_ref") || strings.HasSuffix(parent, "_refs") ||
			slices.Contains([]string{"file", "process", "app", "software", "mutex", "android-property"}, stixType)
	case "id":
		return stixType == "app" || stixType == "configuration-profile"
	case "key":
		return stixType == "windows-registry-key"
	}
	return false
}

// distinct keeps the order, and makes a value actionable if it is so anywhere.
func (found heldValues) distinct() []Held {
	if len(found) < 2 {
		return found
	}
	kept, at := found[:0], make(map[[2]string]int, min(len(found), 1024))
	for _, held := range found {
		identity := [2]string{string(held.Kind), held.Text}
		if i, again := at[identity]; again {
			kept[i].Actionable = kept[i].Actionable || held.Actionable
		} else {
			at[identity], kept = len(kept), append(kept, held)
		}
	}
	return kept
}

// PatternError says what is wrong with an indicator's STIX pattern: its syntax, or a hash that
// cannot be one of its algorithm. It is nil for any other object or pattern type, and without a pattern.
func (o *Object) PatternError() error {
	equalities, err := o.equalities()
	for _, e := range equalities {
		algorithm, _ := hashAt(e.Path)
		if digits := value.HexLength(algorithm); digits > 0 {
			if hash := value.Parse(e.Value); hash.Kind != value.Hash || len(hash.Text) != digits {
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

// hashAt reports whether a path leads to a hash, and by which algorithm if it says.
func hashAt(path []string) (algorithm string, ok bool) {
	last := len(path) - 1
	switch {
	case last > 0 && (path[last-1] == "hashes" || path[last-1] == "file_header_hashes"):
		return value.HashName(Printable(truncate.Bytes(path[last], maxName))), true
	case path[last] == "imphash":
		return "IMPHASH", true
	}
	return "", path[last] == "hashes"
}

func kindOfType(stixType string) value.Kind {
	switch stixType {
	case "ipv4-addr", "ipv6-addr":
		return value.IP
	case "domain-name", "hostname":
		return value.Domain
	case "url":
		return value.URL
	case "email-addr":
		return value.Email
	}
	return ""
}
