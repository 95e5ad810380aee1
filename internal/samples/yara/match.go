package yara

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/custody/custody/internal/platform/truncate"
)

// These bounds keep a scan's result well within one event.
const (
	maxMatches   = 128
	maxTags      = 16
	maxTagBytes  = 64
	maxMetaValue = 512
	maxMetaBytes = 2 << 10
)

// Match is a rule that matched.
type Match struct {
	Rule string   `json:"rule"`
	Tags []string `json:"tags"`
	// Meta values are strings, integers and booleans, or a list of them for a repeated key.
	Meta map[string]any `json:"meta"`
}

// Alarming reports whether the match should move its sample up the queue: its
// severity is high or critical, or a tag names a kind of malware. Case is ignored.
func (m Match) Alarming() bool {
	for key, value := range m.Meta {
		if severe(key, value) {
			return true
		}
	}
	return slices.ContainsFunc(m.Tags, alarmingTag)
}

func alarmingTag(tag string) bool {
	return slices.Contains([]string{"malware", "apt", "ransomware", "rat", "stealer"}, strings.ToLower(tag))
}

func severe(key string, value any) bool {
	if !strings.EqualFold(key, "severity") {
		return false
	}
	switch value := value.(type) {
	case string:
		level := strings.ToLower(strings.TrimSpace(value))
		return level == "high" || level == "critical"
	case []any:
		return slices.ContainsFunc(value, func(v any) bool { return severe(key, v) })
	}
	return false
}

// yara prints a match as: namespace:rule [tag,tag] [text="a\"b",number =5,flag=true] path
var (
	matchHead = regexp.MustCompile(`^` + namespacePrefix + `(\d+):(\w+) \[([\w,]*)\] \[`)
	metaPair  = regexp.MustCompile(`^,?(\w+) ?=("(?:[^"\\]|\\.)*"|-?\d+|true|false)`)
)

// parseMatches reads yara's output for one file. It also returns the indexes of the sources that matched.
func parseMatches(output string) (matches []Match, sources []int, _ error) {
	for line := range strings.Lines(output) {
		head := matchHead.FindStringSubmatch(line)
		if head == nil {
			continue // written by a rule through the console module
		}
		source, err := strconv.Atoi(head[1])
		meta, ok := parseMeta(line[len(head[0]):])
		if !ok || err != nil {
			return nil, nil, fmt.Errorf("yara's report of rule %s cannot be read", head[2])
		}
		matches = append(matches, Match{Rule: strings.Clone(head[2]), Tags: parseTags(head[3]), Meta: meta})
		sources = append(sources, source)
	}
	slices.Sort(sources)
	return matches, slices.Compact(sources), nil
}

// Ranked puts alarming matches first and the rest by name, and keeps as many as an event has room for.
// A rule that matched in several files, as it does when one file includes another, is given once.
func Ranked(all []Match) []Match {
	var alarming, others []Match
	for _, m := range all {
		if m.Alarming() {
			alarming = append(alarming, m)
		} else {
			others = append(others, m)
		}
	}
	byName := func(a, b Match) int { return cmp.Compare(a.Rule, b.Rule) }
	slices.SortStableFunc(alarming, byName)
	slices.SortStableFunc(others, byName)

	matches, seen := []Match{}, map[string]bool{}
	for _, m := range slices.Concat(alarming, others) {
		if !seen[m.Rule] && len(matches) < maxMatches {
			seen[m.Rule] = true
			matches = append(matches, m)
		}
	}
	return matches
}

// parseTags and parseMeta drop what is past their bounds, but never the reason for an alarm.
func parseTags(list string) []string {
	tags := []string{}
	for tag := range strings.SplitSeq(list, ",") {
		if tag != "" && (len(tags) < maxTags || alarmingTag(tag) && !slices.ContainsFunc(tags, alarmingTag)) {
			tags = append(tags, sanitise(tag, maxTagBytes))
		}
	}
	return tags
}

func parseMeta(text string) (map[string]any, bool) {
	meta, room, alarmed := map[string]any{}, maxMetaBytes, false
	for !strings.HasPrefix(text, "]") {
		pair := metaPair.FindStringSubmatch(text)
		if pair == nil {
			return nil, false
		}
		text = text[len(pair[0]):]
		key, value := strings.Clone(pair[1]), parseValue(pair[2])
		size, alarm := len(key)+min(len(pair[2]), maxMetaValue), !alarmed && severe(key, value)
		if size > room && !alarm {
			continue
		}
		room, alarmed = room-size, alarmed || alarm
		switch earlier := meta[key].(type) {
		case nil:
			meta[key] = value
		case []any:
			meta[key] = append(earlier, value)
		default:
			meta[key] = []any{earlier, value}
		}
	}
	return meta, true
}

func parseValue(text string) any {
	if text == "true" || text == "false" {
		return text == "true"
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	return sanitise(unescape(strings.TrimSuffix(strings.TrimPrefix(text, `"`), `"`)), maxMetaValue)
}

// unescape undoes C and octal escapes. strconv.Unquote would refuse \' and raw bytes.
func unescape(text string) string {
	var out []byte
	for text != "" {
		if text[0] == '\\' {
			if r, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
				out, text = append(out, byte(r)), rest
				continue
			}
			if len(text) > 1 {
				text = text[1:]
			}
		}
		out, text = append(out, text[0]), text[1:]
	}
	return string(out)
}

// sanitise returns at most limit bytes of valid UTF-8, without control characters other than white space.
func sanitise(text string, limit int) string {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	return strings.Clone(truncate.Bytes(printable, limit))
}
