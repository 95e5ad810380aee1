package report

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode"

	"github.com/custody/custody/internal/casework/disclosure"
	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/stix"
)

// line makes foreign text one line, without the controls that could reorder or hide what is around it.
func line(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.Join(strings.Fields(stix.Printable(s)), " "))
}

var (
	schemeForm = regexp.MustCompile(`(?i)\b(?:https?|ftps?)://`)
	colonForm  = regexp.MustCompile(`(?:\[:\]|[\w:])+`)
	hostForm   = regexp.MustCompile(`[\pL\pN-]+(?:\.[\pL\pN-]+)+`)
)

// defang keeps a mail or chat program from making links of the URLs, domains and addresses in a text.
func defang(s string) string {
	if strings.Contains(s, "://") {
		s = schemeForm.ReplaceAllStringFunc(s, func(scheme string) string {
			return strings.NewReplacer("t", "x").Replace(strings.ToLower(scheme))
		})
	}
	if strings.Count(s, ":") > 1 {
		s = colonForm.ReplaceAllStringFunc(s, func(word string) string {
			if _, err := netip.ParseAddr(word); err != nil || !strings.ContainsAny(word, "0123456789") {
				return word
			}
			return defangValue(word)
		})
	}
	if !strings.Contains(s, ".") {
		return s
	}
	return hostForm.ReplaceAllStringFunc(s, func(word string) string {
		if !isHost(word) {
			return word
		}
		return strings.ReplaceAll(word, ".", "[.]")
	})
}

// isHost tells a host from a file name, a version or a technique's id.
func isHost(word string) bool {
	word = strings.ToLower(word)
	for part := range strings.SplitSeq(word, "-") {
		if _, err := netip.ParseAddr(part); err == nil {
			return true
		}
	}
	dot := strings.LastIndexByte(word, '.')
	top, _, _ := strings.Cut(word[dot+1:], "-")
	return top == "xn" || strings.HasPrefix(word, "www.") || value.HasKnownSuffix(word[:dot+1]+top)
}

// defangValue defangs what is known to be a network value, whatever its form. A URL's path keeps its dots.
func defangValue(text string) string {
	scheme, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		if address, _, _ := strings.Cut(text, "/"); strings.Count(address, ":") > 1 {
			text = strings.Replace(text, ":", "[:]", 1)
		}
		return strings.ReplaceAll(text, ".", "[.]")
	}
	host, _, _ := strings.Cut(rest, "/")
	return defang(scheme + "://" + strings.ReplaceAll(host, ".", "[.]") + rest[len(host):])
}

// blockStart is what would begin a list or a rule at the start of a line.
var blockStart = regexp.MustCompile(`^(?:[-+=]|\d+[.)](?: |$))`)

// escape makes one line of text mean itself in Markdown, wherever it is put.
func escape(s string) string {
	var b strings.Builder
	marker := len(strings.TrimSpace(blockStart.FindString(s))) - 1
	for i := 0; i < len(s); i++ {
		// Defanging stays readable in the source where it cannot begin a link.
		if rest, ok := strings.CutPrefix(s[i:], "[.]"); ok && rest != "" && !strings.ContainsAny(rest[:1], "([:") {
			b.WriteString("[.]")
			i += 2
			continue
		}
		if rest, ok := strings.CutPrefix(s[i:], disclosure.Withheld); ok && !strings.ContainsAny(rest[:min(1, len(rest))], "([:") {
			b.WriteString(disclosure.Withheld)
			i += len(disclosure.Withheld) - 1
			continue
		}
		if i == marker || strings.IndexByte("\\`*_[]<>#|~", s[i]) >= 0 || (s[i] == '&' && beginsEntity(s[i+1:])) {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

func beginsEntity(rest string) bool {
	end := strings.IndexAny(rest, "; &")
	return end > 0 && rest[end] == ';'
}

// plain is foreign text as Markdown.
func plain(s string) string { return escape(defang(line(s))) }

// code sets a line in fixed width, unless it could break out of a code span or a table's cell.
func code(s string) string {
	if s == "" || strings.ContainsAny(s, "`|<") {
		return escape(s)
	}
	return "`" + s + "`"
}

// strong sets Markdown in bold.
func strong(s string) string { return "**" + s + "**" }

var (
	citationForm = regexp.MustCompile(`\s*\(Citation: (?:[^()]|\([^()]*\))*\)`)
	linkForm     = regexp.MustCompile(`\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*\)`)
	// sentenceEnd passes over initials and short abbreviations, as in "U.S. Government" and "Inc. It".
	sentenceEnd = regexp.MustCompile(`(?:[\pL\pN]{2}[\p{Ll}\pN]{2}|\p{Lu}{2}|[ .-]\p{Ll}{2,3}|\pN|[)"”'’])[.!?]["”’]? \p{Lu}`)
)

// firstSentences is the first n sentences of a foreign description as Markdown, without ATT&CK's citations and markup.
func firstSentences(description string, n int) string {
	const most = 520
	s := linkForm.ReplaceAllString(citationForm.ReplaceAllString(description, ""), "$1")
	s = line(strings.NewReplacer("<code>", "", "</code>", "", "`", "").Replace(s))
	if ends := sentenceEnd.FindAllStringIndex(s, n); len(ends) == n {
		s = s[:strings.LastIndexByte(s[:ends[n-1][1]], ' ')]
	}
	if runes := []rune(s); len(runes) > most {
		if n > 1 {
			return firstSentences(description, n-1)
		}
		s = string(runes[:most])
		if space := strings.LastIndexByte(s, ' '); space > 0 {
			s = s[:space]
		}
		s += "…"
	}
	return withFullStop(plain(s))
}
