package hy

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/custody/custody/internal/detection/rules/facts"
)

// maxNesting bounds the recursion of the reader and of the compiler.
const maxNesting = 100

type kind int

const (
	symbol kind = iota
	keyword
	text
	integer
	decimal
	expression // (…)
	list       // […]
	tuple      // #(…)
	dict       // {…}
	set        // #{…}
	format     // f"…", whose items are its parts
	unpack     // #* and its one item
)

// form is one piece of Hy. An atom has text, and any other has items.
type form struct {
	kind  kind
	line  int
	text  string
	items []form
}

func (f form) is(k kind, text string) bool { return f.kind == k && f.text == text }

// calls reports whether the form is an expression that starts with the symbol.
func (f form) calls(name string) bool {
	return f.kind == expression && len(f.items) > 0 && f.items[0].is(symbol, name)
}

// reader stops at its first problem, as nothing after a stray bracket or quote can be trusted.
type reader struct {
	rest        string
	line, depth int
	// suspect is the line of the first string that seems to lack its closing quote, or 0.
	suspect  int
	problems []facts.Diagnostic
}

func read(body string) (forms []form, _ []facts.Diagnostic) {
	r := &reader{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(body), line: 1}
	if strings.HasPrefix(r.rest, "#!") {
		r.skipLine()
	}
	for r.more() {
		forms = append(forms, r.form())
	}
	return forms, r.problems
}

func (r *reader) fail(line int, message string, args ...any) form {
	if r.problems == nil {
		r.problems = []facts.Diagnostic{{Line: line, Message: fmt.Sprintf(message, args...)}}
	}
	r.rest = ""
	return form{}
}

func (r *reader) take(n int) (taken string) {
	taken, r.rest = r.rest[:n], r.rest[n:]
	r.line += strings.Count(taken, "\n")
	return taken
}

func (r *reader) accept(prefix string) bool {
	found := strings.HasPrefix(r.rest, prefix)
	if found {
		r.take(len(prefix))
	}
	return found
}

func (r *reader) until(ends func(rune) bool) string {
	if n := strings.IndexFunc(r.rest, ends); n >= 0 {
		return r.take(n)
	}
	return r.take(len(r.rest))
}

func (r *reader) skipLine() { r.until(func(c rune) bool { return c == '\n' }) }

// more passes over space, comments and discarded forms, and reports whether anything follows.
func (r *reader) more() bool {
	for {
		r.until(func(c rune) bool { return !unicode.IsSpace(c) })
		switch {
		case r.accept(";"):
			r.skipLine()
		case r.accept("#_"):
			r.form()
		default:
			return r.rest != ""
		}
	}
}

func (r *reader) form() form {
	r.depth++
	defer func() { r.depth-- }()
	if r.depth > maxNesting {
		return r.fail(r.line, "forms are nested more than %d deep", maxNesting)
	}
	startLine := r.line
	if !r.more() {
		return r.fail(startLine, "the rule ends where a form should follow")
	}
	line := r.line
	switch {
	case r.accept("("):
		return r.sequence(expression, "(", ")")
	case r.accept("["):
		return r.sequence(list, "[", "]")
	case r.accept("{"):
		return r.sequence(dict, "{", "}")
	case r.accept("#("):
		return r.sequence(tuple, "#(", ")")
	case r.accept("#{"):
		return r.sequence(set, "#{", "}")
	case r.accept("#**"):
		return r.fail(line, "#** is not supported")
	case r.accept("#*"):
		return form{kind: unpack, line: line, items: []form{r.form()}}
	case r.accept("#["):
		return r.bracketString()
	case r.accept(`"`):
		return r.quoted(false)
	case r.accept(`r"`):
		return r.quoted(true)
	case r.accept(`f"`):
		return r.formatString()
	}
	switch r.rest[0] {
	case ')', ']', '}':
		return r.fail(line, "this %c closes nothing", r.rest[0])
	case '\'', '`', '~':
		return r.fail(line, "quoting with %c is not supported: a string takes double quotes", r.rest[0])
	case '#':
		return r.fail(line, "the reader macro %.30s is not supported", r.until(endsAtom))
	}
	return r.atom()
}

func (r *reader) sequence(k kind, opening, closing string) form {
	f := form{kind: k, line: r.line}
	for r.more() {
		if r.accept(closing) {
			return f
		}
		if strings.ContainsAny(r.rest[:1], ")]}") {
			return r.fail(r.line, "this %c does not close the %s of line %d", r.rest[0], opening, f.line)
		}
		f.items = append(f.items, r.form())
	}
	return r.fail(f.line, "this %s is never closed", opening)
}

func endsAtom(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("()[]{};\"'`~", c) }

var (
	integerForm  = regexp.MustCompile(`^[-+]?(\d+|0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+)$`)
	stringPrefix = regexp.MustCompile(`^(?i)[bfrtu]{1,2}$`)
	decimalForm  = regexp.MustCompile(`^([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|-?Inf|NaN)$`)
)

func (r *reader) atom() form {
	const longest = 1000
	word := r.until(endsAtom)
	f := form{kind: symbol, line: r.line, text: word}
	digits := word[:1] + strings.ReplaceAll(strings.ReplaceAll(word[1:], "_", ""), ",", "")
	switch {
	case len(word) > longest:
		return r.fail(f.line, "a name or a number is longer than %d characters", longest)
	case strings.HasPrefix(r.rest, `"`):
		return r.quoteAfter(word)
	case word[0] == ':':
		f.kind, f.text = keyword, word[1:]
	case integerForm.MatchString(digits):
		n, ok := new(big.Int).SetString(digits, 10)
		if !ok {
			n, _ = new(big.Int).SetString(digits, 0)
		}
		f.kind, f.text = integer, n.String()
	case decimalForm.MatchString(digits):
		f.kind, f.text = decimal, digits
	}
	return f
}

// quoteAfter refuses a quote that touches a word. Most often the word was meant to be within a string.
func (r *reader) quoteAfter(word string) form {
	switch {
	case r.suspect > 0:
		return r.fail(r.suspect, "this string is never closed")
	case stringPrefix.MatchString(word):
		return r.fail(r.line, "the string prefix %s is not supported", word)
	}
	return r.fail(r.line, "a string is never closed, or a quote or a space is missing, before the quote that follows %.30s", word)
}

func (r *reader) bracketString() form {
	line := r.line
	delimiter, _, _ := strings.Cut(r.rest, "[")
	r.accept(delimiter + "[")
	content, _, closed := strings.Cut(r.rest, "]"+delimiter+"]")
	switch {
	case !closed:
		return r.fail(line, "this string is never closed")
	case delimiter == "f" || strings.HasPrefix(delimiter, "f-"):
		return r.fail(line, `a bracket f-string is not supported: write f"…"`)
	}
	r.take(len(content) + len(delimiter) + 2)
	return form{kind: text, line: line, text: strings.TrimPrefix(content, "\n")}
}

func (r *reader) quoted(raw bool) form {
	line := r.line
	var content strings.Builder
	defer r.endString(line)
	for !r.accept(`"`) {
		switch {
		case r.rest == "":
			return r.fail(cmp.Or(r.suspect, line), "this string is never closed")
		case raw && r.rest[0] == '\\':
			content.WriteString(r.take(min(2, len(r.rest))))
		default:
			content.WriteString(r.character())
		}
	}
	return form{kind: text, line: line, text: content.String()}
}

// endString notes a string that runs over lines and ends against a word, as one does that has taken the next
// string's opening quote for its end. A docstring ends before a space or a bracket.
func (r *reader) endString(began int) {
	next, _ := utf8.DecodeRuneInString(r.rest)
	if r.suspect == 0 && r.line > began && r.rest != "" && !endsAtom(next) {
		r.suspect = began
	}
}

func (r *reader) formatString() form {
	f := form{kind: format, line: r.line}
	var content strings.Builder
	flush := func() {
		f.items = append(f.items, form{kind: text, line: r.line, text: content.String()})
		content.Reset()
	}
	defer r.endString(f.line)
	for !r.accept(`"`) {
		switch {
		case r.rest == "":
			return r.fail(cmp.Or(r.suspect, f.line), "this string is never closed")
		case r.accept("{{"):
			content.WriteByte('{')
		case r.accept("}}"):
			content.WriteByte('}')
		case r.accept("{"):
			flush()
			f.items = append(f.items, r.form())
			if !r.more() || !r.accept("}") {
				return r.fail(f.line, "a field of an f-string holds one form, and no conversion or format")
			}
		default:
			content.WriteString(r.character())
		}
	}
	flush()
	return f
}

// character reads one character of a string, or one escape.
func (r *reader) character() string {
	switch {
	case r.rest[0] != '\\':
		_, size := utf8.DecodeRuneInString(r.rest)
		return r.take(size)
	case r.accept("\\\n"):
		return ""
	case r.accept(`\'`):
		return "'"
	}
	if c, _, rest, err := strconv.UnquoteChar(r.rest, '"'); err == nil {
		r.rest = rest
		return string(c)
	}
	if r.accept(`\0`) {
		return "\x00"
	}
	r.fail(r.line, `%.2s is not a valid escape: write a backslash as \\, or use r"…"`, r.rest)
	return ""
}
