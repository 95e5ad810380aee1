package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// number writes a count with thousands separators.
func number(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

func count(n int, noun string) string { return number(n) + " " + agree(n, noun, plural(noun)) }

func agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

func plural(noun string) string {
	switch {
	case strings.HasPrefix(noun, "piece of "):
		return "pieces" + strings.TrimPrefix(noun, "piece")
	case strings.HasSuffix(noun, "sis"):
		return strings.TrimSuffix(noun, "is") + "es"
	case strings.HasSuffix(noun, "ss"), strings.HasSuffix(noun, "sh"), strings.HasSuffix(noun, "x"):
		return noun + "es"
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ey"):
		return strings.TrimSuffix(noun, "y") + "ies"
	}
	return noun + "s"
}

// list joins words as a sentence does.
func list(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// listAtMost lists at most limit things and counts the rest.
func listAtMost[T any](things []T, limit int, word func(T) string) string {
	shown, rest := cut(things, limit)
	words := make([]string, len(shown), len(shown)+1)
	for i, thing := range shown {
		words[i] = word(thing)
	}
	if rest > 0 {
		words = append(words, number(rest)+" more")
	}
	return list(words)
}

func cut[T any](things []T, limit int) (shown []T, rest int) {
	n := min(len(things), limit)
	return things[:n], len(things) - n
}

func capital(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}

func date(t time.Time) string { return t.UTC().Format("2 January 2006") }

func month(t time.Time) string { return t.UTC().Format("January 2006") }

// spaced turns a word of a STIX vocabulary into English.
func spaced(word string) string { return strings.ReplaceAll(word, "-", " ") }

// noun is what a reader calls one object of a STIX type.
func noun(kind string) string {
	switch kind {
	case "attack-pattern":
		return "technique"
	case "course-of-action":
		return "mitigation"
	case "malware", "infrastructure", "software":
		return "piece of " + kind
	case "observed-data":
		return "observation"
	case "network-traffic":
		return "network connection"
	case "domain-name":
		return "domain"
	case "ipv4-addr":
		return "IPv4 address"
	case "ipv6-addr":
		return "IPv6 address"
	case "mac-addr":
		return "MAC address"
	case "email-addr":
		return "email address"
	case "url":
		return "URL"
	case "x509-certificate":
		return "certificate"
	case "windows-registry-key":
		return "registry key"
	}
	return spaced(kind)
}

// uncountedNoun is the noun where nothing is counted, as in "the malware Pegasus".
func uncountedNoun(kind string) string { return strings.TrimPrefix(noun(kind), "piece of ") }

// heading names all the objects of a type.
func heading(kind string) string {
	return capital(strings.TrimPrefix(plural(noun(kind)), "pieces of "))
}

// byRank orders types by how soon a reader wants them.
func byRank(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b)) }

func rank(kind string) int {
	first := []string{
		"intrusion-set", "threat-actor", "campaign", "indicator", "malware", "tool",
		"infrastructure", "vulnerability", "attack-pattern", "course-of-action",
	}
	if i := slices.Index(first, kind); i >= 0 {
		return i
	}
	if kind == "relationship" {
		return len(first) + 1
	}
	return len(first)
}

// sentences joins those that are not empty, as paragraphs does.
func sentences(parts ...string) string { return join(" ", parts) }

func paragraphs(parts ...string) string { return join("\n\n", parts) }

func join(separator string, parts []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

func bullets(items ...string) string { return prefixed("- ", join("\n- ", items)) }

// titled puts a heading over paragraphs, if there are any.
func titled(title string, parts ...string) string {
	return prefixed("### "+title+"\n\n", paragraphs(parts...))
}

// withFullStop ends a text with a full stop, unless it has an end.
func withFullStop(s string) string {
	if end, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, `"'”’)`)); s == "" || strings.ContainsRune(".!?…", end) {
		return s
	}
	return s + "."
}

func verbatim(s string) string { return s }
