package value

import (
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These bound the readings of one host and one URL.
const (
	mostLabels = 16
	mostCuts   = 48
	longestURL = 8192
	// spacesInURL is how many a URL is read on past, since feeds leave them unescaped.
	spacesInURL = 2
)

// Mentions reports every value that a reader could take from a text, however it is spelt or surrounded: also a host inside
// a URL or a mail address, each domain above it, and a URL that goes on. Most are not meant. It is for the disclosure
// check, which must miss nothing, where [Find] must invent nothing.
func Mentions(text string, visit func(Found)) {
	// A mark with a space beside it may also be mere punctuation, and an escape may be part of the value.
	mentionsIn(text, visit)
	sources := []rewritten{{text: text}}
	if unescaped := rewrite(text, beginsEscape, undoEscape); unescaped.origins != nil {
		mentionsOfRewritten(sources[0], unescaped, visit)
		sources = append(sources, unescaped)
	}
	for _, source := range sources {
		mentionsOfRewritten(source, rewrite(source.text, beginsLooseMark, undoLooseMark), visit)
	}
}

func beginsLooseMark(c byte) bool { return beginsMark(c) || c == ' ' || c == '.' }

// undoLooseMark also reads what is too doubtful to take for a value: "a dot b", "a[.b", "a.]b" and "a[[.]]b".
func undoLooseMark(s string, at int) (replacement, bool) {
	const dot = " dot "
	if s[at] == ' ' {
		return replacement{at, at + len(dot), "."}, strings.EqualFold(s[at:min(len(s), at+len(dot))], dot)
	}
	if s[at] != '.' {
		if r, ok := undoMark(s, at); ok {
			return r, true
		}
	}
	near := s[at:min(len(s), at+len("[[[.]]]"))]
	after, dotted := strings.CutPrefix(strings.TrimLeft(near, "[({"), ".")
	end := at + len(near) - len(strings.TrimLeft(after, "])}"))
	return replacement{at, end, "."}, dotted && end > at+1
}

func mentionsOfRewritten(source, plain rewritten, visit func(Found)) {
	if plain.origins != nil {
		mentionsIn(plain.text, func(f Found) {
			visit(Found{f.Value, source.origin(plain.origin(f.Start)), source.origin(plain.origin(f.End))})
		})
	}
}

// beginsEscape knows the first bytes of the characters that [undoEscape] replaces.
func beginsEscape(c byte) bool {
	return c == '\\' || c == '%' || c == '&' || c == 0xc2 || c == 0xe2 || c == 0xe3 || c == 0xef
}

// undoEscape reads the escapes of Markdown, URLs and HTML, the dots of other scripts, and characters that do not show.
func undoEscape(s string, at int) (replacement, bool) {
	rest := s[at:]
	switch r, size := utf8.DecodeRuneInString(rest); r {
	case '\\':
		return replacement{at, at + 2, rest[1:min(2, len(rest))]}, len(rest) > 1 && rest[1] > ' ' && rest[1] < 0x7f && !isAlphanumeric(rest[1])
	case '%':
		code, err := strconv.ParseUint(rest[1:min(3, len(rest))], 16, 8)
		return replacement{at, at + 3, string([]byte{byte(code)})}, err == nil && len(rest) >= 3
	case '&':
		entity := rest[:strings.IndexByte(rest[:min(len(rest), 10)], ';')+1]
		plain := html.UnescapeString(entity)
		return replacement{at, at + len(entity), plain}, plain != entity
	case '。', '．', '｡':
		return replacement{at, at + size, "."}, true
	default:
		return replacement{at, at + size, ""}, unicode.Is(unicode.Cf, r)
	}
}

func mentionsIn(text string, visit func(Found)) {
	inWord := func(r rune) bool { return isWordRune(r) || (r >= utf8.RuneSelf && isLetterRune(r)) }
	for start, end := range words(text, inWord) {
		m := mentionReader{text[:end], text, visit}
		m.hashes(start)
		m.runs(start, func(r rune) bool { return r == '.' || r == ':' || isHexRune(r) }, m.ipv6)
		m.runs(start, func(r rune) bool { return isHostRune(r) && !IsUnspaced(r) }, m.hosts)
		if strings.ContainsFunc(text[start:end], IsUnspaced) {
			m.runs(start, isHostRune, m.hosts)
		}
	}
}

func isHexRune(r rune) bool { return r < utf8.RuneSelf && isHexDigit(byte(r)) }

func isHostRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '.' || isLabelByte(byte(r))
	}
	return isLetterRune(r)
}

// mentionReader reads the last word of its text, which is a start of the whole. Only a URL may go on beyond it.
type mentionReader struct {
	text, whole string
	visit       func(Found)
}

// try reports the text between two bytes if it is a value of the kind.
func (m mentionReader) try(kind Kind, start, end int) bool {
	v := Parse(m.whole[start:end])
	if v.Kind == kind {
		m.visit(Found{v, start, end})
	}
	return v.Kind == kind
}

func (m mentionReader) runs(from int, within func(rune) bool, read func(start, end int)) {
	for start, end := range words(m.text[from:], within) {
		read(from+start, from+end)
	}
}

func (m mentionReader) hashes(from int) {
	m.runs(from, isHexRune, func(start, end int) {
		if end-start == HexLength("TLSH")+1 { // after the T of T1
			start++
		}
		m.try(Hash, start, end)
	})
	if strings.Count(m.text[from:], ":") < 2 {
		return
	}
	inSSDeep := func(r rune) bool {
		return r < utf8.RuneSelf && (isAlphanumeric(byte(r)) || strings.ContainsRune(":+/", r))
	}
	m.runs(from, inSSDeep, func(start, end int) {
		if !m.try(Hash, start, end) {
			m.try(Hash, start+strings.IndexByte(m.text[start:end], ':')+1, end)
		}
	})
}

func (m mentionReader) ipv6(start, end int) {
	run := trimEnd(m.text[start:end])
	if strings.Count(run, ":") < 2 {
		return
	}
	end = start + len(run)
	// It may follow a label, whose last letters can pass for digits.
	for _, from := range []int{start, start + strings.IndexByte(run, ':') + 1} {
		if !m.try(IP, from, end) {
			continue
		}
		m.after(from, end)
		if from > 0 && m.text[from-1] == '[' && strings.HasPrefix(m.text[end:], "]") {
			m.after(from-1, end+1)
		}
	}
}

// hosts reads each series of labels in a run that can be an address or a domain.
func (m mentionReader) hosts(start, end int) {
	if !strings.Contains(m.text[start:end], ".") {
		return
	}
	var few [8]int
	starts := few[:0]
	for at := start; at < end; {
		label, _, _ := strings.Cut(m.text[at:end], ".")
		next := at + len(label) + 1
		if label == "" {
			starts = starts[:0]
		} else if len(starts) > 0 {
			m.endingIn(starts[max(0, len(starts)-mostLabels):], at, label, next >= end)
		}
		if label != "" {
			starts = append(starts, at)
		}
		at = next
	}
}

// endingIn reads the hosts whose last label begins at a byte. The others begin at the starts.
func (m mentionReader) endingIn(starts []int, at int, label string, last bool) {
	// A word may follow after a hyphen, or an address be followed by letters.
	if digits := len(label) - len(strings.TrimLeft(label, "0123456789")); digits > 0 {
		if len(starts) >= 3 {
			first := starts[len(starts)-2] - 1
			for first > starts[len(starts)-3] && isDigits(m.text[first-1:first]) {
				first--
			}
			if m.try(IP, first, at+digits) {
				m.after(first, at+digits)
			}
		}
		return
	}
	if cut := strings.IndexAny(label, "-_"); cut > 0 && !strings.HasPrefix(label, "xn--") {
		label = label[:cut]
	}
	end := at + len(label)
	if !last && !HasKnownSuffix(strings.ToLower(m.text[starts[len(starts)-1]:end])) {
		return
	}
	for _, start := range starts {
		// What stands before an underscore may be an emphasis, or another word.
		first, _, _ := strings.Cut(m.text[start:end], ".")
		skipped := max(strings.LastIndexByte(first, '_')+1, len(first)-len(strings.TrimLeft(first, "-")))
		for _, from := range slices.Compact([]int{start, start + skipped}) {
			if m.try(Domain, from, end) {
				m.after(from, end)
			}
		}
	}
}

// after reads the mail addresses, ranges and URLs that a host between two bytes is part of.
func (m mentionReader) after(start, end int) {
	if start > 0 && m.text[start-1] == '@' {
		m.mailAddresses(start-1, end)
	}
	from := m.schemeStart(start)
	if rest := m.text[end:]; strings.HasPrefix(rest, ":") {
		end += len(rest) - len(strings.TrimLeft(rest[1:], "0123456789"))
	}
	if end == len(m.text) || strings.IndexByte("/?#", m.text[end]) < 0 {
		if from < start {
			m.try(URL, from, end)
		}
		return
	}
	// The URL may end wherever a word of it does. Only a query may follow a site's front page: every page is under that.
	for at, cuts, spaces := end+1, 0, 0; at <= min(len(m.whole), from+longestURL) && spaces <= spacesInURL; at++ {
		if at < len(m.whole) && (isAlphanumeric(m.whole[at]) || !utf8.RuneStart(m.whole[at])) {
			continue
		}
		last := at == len(m.whole) || m.whole[at] < ' ' || listsNextURL(m.whole[at:])
		if cuts++; cuts <= mostCuts || last || (at >= len(m.text)-3 && at <= len(m.text)) {
			m.try(URL, from, at)
		}
		if cuts == 1 {
			m.try(IP, start, at)
		}
		if last {
			return
		}
		if m.whole[at] == ' ' {
			spaces++
		}
	}
}

// schemeStart returns where the URL begins whose host begins at a byte. Without a scheme that is the host.
func (m mentionReader) schemeStart(host int) int {
	const longestUser = 256
	from := max(0, host-longestUser)
	mark := strings.LastIndex(m.text[from:host], "://")
	if mark < 0 {
		return host
	}
	if user := m.text[from+mark+len("://") : host]; user != "" && (!strings.HasSuffix(user, "@") || strings.Contains(user, "/")) {
		return host
	}
	start := from + mark
	for start > from && (isLetter(m.text[start-1]) || (strings.IndexByte("*_", m.text[start-1]) >= 0 && from+mark-start < len("**ps"))) {
		start--
	}
	return start
}

// mailAddresses tries the local part from each place where a word of it begins.
func (m mentionReader) mailAddresses(at, end int) {
	const longestLocal = 64
	for start := at - 1; start >= max(0, at-longestLocal); start-- {
		if strings.IndexByte(notInLocalPart+"@", m.text[start]) >= 0 {
			return
		}
		if start == 0 || !isAlphanumeric(m.text[start-1]) {
			m.try(Email, start, end)
		}
	}
}
