package input

import (
	"regexp"
	"strings"
)

var (
	// A word takes the spaces around it along: "bad [dot] example".
	defangedMark   = regexp.MustCompile(`(?i) ?[\[({] ?(\.|dot|@|at|://|:|/) ?[\])}] ?|\\\.`)
	defangedScheme = regexp.MustCompile(`(?i)^(?:h(?:xx|\*\*|\[tt\]|\[xx\])p|fxp)(s?):`)
)

// Refang removes padding, and undoes the ways in which analysts keep a value from becoming a link:
// [.] (.) {.} [dot] \. [@] [at] [:] [://] [/] and the schemes hxxp, hxxps and fxp.
func Refang(s string) string {
	s = trim(s)
	if strings.ContainsAny(s, `[({\`) {
		s = defangedMark.ReplaceAllStringFunc(s, plainMark)
	}
	if !strings.Contains(s, ":") {
		return s
	}
	m := defangedScheme.FindStringSubmatch(s)
	if m == nil {
		return s
	}
	scheme := "http"
	if s[0] == 'f' || s[0] == 'F' {
		scheme = "ftp"
	}
	return scheme + strings.ToLower(m[1]) + ":" + s[len(m[0]):]
}

func plainMark(defanged string) string {
	switch mark := strings.ToLower(strings.Trim(defanged, ` [](){}\`)); mark {
	case "dot":
		return "."
	case "at":
		return "@"
	default:
		return mark
	}
}
