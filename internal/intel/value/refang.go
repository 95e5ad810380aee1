package value

import (
	"slices"
	"strings"
	"unicode"
)

// Refang removes padding, and undoes the ways in which analysts keep a value from becoming a link:
// [.] (.) {.} [dot] \. [@] [at] [:] [://] [/] and schemes such as hxxp, h**ps and fxp.
func Refang(s string) string {
	s = strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
	s = rewrite(s, beginsMark, undoMark).text
	scheme, rest, found := strings.Cut(s, ":")
	if !found || len(scheme) > len("hxxps") {
		return s
	}
	switch strings.ToLower(scheme) {
	case "hxxp", "hxtp", "htxp", "h**p", "h__p":
		return "http:" + rest
	case "hxxps", "hxtps", "htxps", "h**ps", "h__ps":
		return "https:" + rest
	case "fxp":
		return "ftp:" + rest
	case "fxps":
		return "ftps:" + rest
	}
	return s
}

// replacement says what stands for the bytes from start to end.
type replacement struct {
	start, end int
	plain      string
}

func beginsMark(c byte) bool { return c == '[' || c == '(' || c == '{' || c == '\\' }

// marks are what may stand between the brackets.
var marks = []string{".", "dot", "@", "at", ":", "://", "/", "tt", "xx", "s"}

// HasMarkAt reports whether a defanging begins at a byte of a text.
func HasMarkAt(s string, at int) bool {
	if !beginsMark(s[at]) {
		return false
	}
	_, ok := undoMark(s, at)
	return ok
}

// undoMark reads the defanging that begins at a bracket or a backslash. A mark takes the spaces around it along: "bad [dot] example".
func undoMark(s string, at int) (replacement, bool) {
	if s[at] == '\\' {
		return replacement{at, at + 2, "."}, strings.HasPrefix(s[at+1:], ".")
	}
	length := strings.IndexAny(s[at:min(len(s), at+len("[ dot ]"))], "])}")
	if length < 0 {
		return replacement{}, false
	}
	inside := strings.TrimSpace(s[at+1 : at+length])
	mark := slices.IndexFunc(marks, func(m string) bool { return len(m) == len(inside) && strings.EqualFold(m, inside) })
	if mark < 0 {
		return replacement{}, false
	}
	r := replacement{at, at + length + 1, marks[mark]}
	switch r.plain {
	case "dot":
		r.plain = "."
	case "at":
		r.plain = "@"
	case "tt", "xx":
		return r, strings.HasPrefix(s[r.end:], "p")
	case "s":
		return r, strings.HasPrefix(s[r.end:], ":") || strings.HasPrefix(s[r.end:], "[:")
	}
	if at > 0 && s[at-1] == ' ' {
		r.start--
	}
	if strings.HasPrefix(s[r.end:], " ") {
		r.end++
	}
	return r, true
}

// rewritten is a text with some of its parts replaced.
type rewritten struct {
	text string
	// origins holds where each byte, and the end, was in the source. It is nil if nothing was replaced.
	origins []int32
}

func (r rewritten) origin(at int) int {
	if r.origins == nil {
		return at
	}
	return int(r.origins[at])
}

// rewrite asks undo about each byte of a text that may begin something to replace.
func rewrite(source string, begins func(byte) bool, undo func(s string, at int) (replacement, bool)) rewritten {
	var text []byte
	var origins []int32
	done := 0
	keepUntil := func(end int) {
		for ; done < end; done++ {
			text, origins = append(text, source[done]), append(origins, int32(done))
		}
	}
	for at := 0; at < len(source); at++ {
		if !begins(source[at]) {
			continue
		}
		if r, ok := undo(source, at); ok {
			keepUntil(r.start)
			for i := range len(r.plain) {
				text, origins = append(text, r.plain[i]), append(origins, int32(done))
			}
			done, at = r.end, r.end-1
		}
	}
	if done == 0 {
		return rewritten{text: source}
	}
	keepUntil(len(source))
	return rewritten{string(text), append(origins, int32(len(source)))}
}
