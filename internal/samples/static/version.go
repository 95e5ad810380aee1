package static

import (
	"bytes"
	"regexp"
	"slices"
)

// versionReach is how far before a number the word that makes it a version may start.
const versionReach = 48

var (
	// versionLead ends what stands before a version: version="… in a manifest, perhaps with the start of a range,
	// Version=… in an assembly's identity, a lone v, or a browser's name in a user agent.
	versionLead = regexp.MustCompile(`(?i)(?:version[\s=:>"'\\]*(?:[\d.]+-)?|\bv|\b(?:chrome|edge?|opr|firefox|safari)/)$`)
	// versionKeys each come before their value in a PE file's version resource.
	versionKeys = []string{"FileVersion", "ProductVersion", "Assembly Version"}
)

// versions tells a version of four numbers from an address, by what the file says of it. It sees every string in turn.
type versions struct {
	// afterKey says that the string before this one was one of versionKeys.
	afterKey bool
	// own are the program's own versions, which a compiler repeats as strings that hold nothing else.
	own []string
}

// isVersion judges the number s[start:end].
func (v *versions) isVersion(s []byte, start, end int) bool {
	number := string(s[start:end])
	if v.afterKey && start == 0 {
		if len(v.own) < len(versionKeys) {
			v.own = append(v.own, number)
		}
		return true
	}
	return len(number) == len(s) && slices.Contains(v.own, number) || versionLead.Match(s[max(0, start-versionReach):start])
}

// passed notes the string whose numbers have been judged.
func (v *versions) passed(s []byte) {
	v.afterKey = slices.ContainsFunc(versionKeys, func(key string) bool { return bytes.Equal(s, []byte(key)) })
}
