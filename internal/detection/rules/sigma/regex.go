package sigma

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// repeatStep is the highest count that Go takes, and maxRepeat the highest that PCRE does.
	repeatStep = 1000
	maxRepeat  = 65535

	horizontalSpace = `\t \xA0\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}`
	verticalSpace   = `\n-\r\x85\x{2028}\x{2029}`
)

// escape is one escape of PCRE, whole.
const escape = `\\Q.*?(?:\\E|\z)|\\[xpP]\{[^}]*\}|\\x[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\[pP].|\\[0-7]{1,3}|\\.`

var (
	escapeToken = regexp.MustCompile(`(?s)` + escape)
	regexToken  = regexp.MustCompile(`(?s)` + strings.Join([]string{
		escape,
		`\[\^?\]?(?:\[:\^?[a-z]+:\]|\\Q.*?\\E|\\.|[^\]\\])*\]`, // a class
		`\(\?#[^)]*\)`,          // a comment
		`\(\?(?:<?[=!]|>)`,      // the start of a lookaround or an atomic group
		`\{(?:\d+,?\d*|,\d+)\}`, // a count
		`.`,
	}, "|"))
)

// regexMatchers returns matchers of which some holds exactly where the expression is found.
func regexMatchers(expression, flags string) ([]matcher, error) {
	expression, err := fromPCRE(expression)
	if err != nil {
		return nil, fmt.Errorf("the regular expression uses %w, which is not supported", err)
	}
	if flags != "" {
		expression = "(?" + flags + ")" + expression
	}
	tree, errTree := syntax.Parse(expression, syntax.Perl)
	compiled, err := regexp.Compile(expression)
	if errTree != nil || err != nil {
		return nil, fmt.Errorf("the regular expression is invalid or not supported: %.200s",
			strings.TrimPrefix(fmt.Sprint(err), "error parsing regexp: "))
	}
	needs := requiredChoices(tree)
	matches := func(c *cell) bool {
		return !slices.ContainsFunc(needs, func(need choice) bool { return !need.in(c.folded) }) && compiled.MatchString(c.text)
	}
	if len(needs) == 0 {
		return []matcher{{matches: matches}}, nil
	}
	var certain []string
	for _, need := range needs {
		if len(need) == 1 {
			certain = append(certain, need[0])
		}
	}
	// A matcher names only texts that it cannot do without, so each alternative gets one of its own.
	var matchers []matcher
	for _, text := range rarest(needs) {
		matchers = append(matchers, matcher{append(slices.Clip(certain), text), func(c *cell) bool {
			return strings.Contains(c.folded, text) && matches(c)
		}})
	}
	return matchers, nil
}

// fromPCRE rewrites what Go lacks or would read otherwise. The error names what has no equivalent.
func fromPCRE(expression string) (string, error) {
	var out []string
	for _, token := range regexToken.FindAllString(expression, -1) {
		var err error
		switch {
		case token == "$":
			token = `(?:$|\n\z)`
		case token == "(?>":
			err = errors.New("an atomic group")
		case strings.HasPrefix(token, "(?#"):
			continue
		case strings.HasPrefix(token, "(?"):
			err = errors.New("a lookahead or lookbehind")
		case len(token) == 1:
		case token[0] == '\\':
			token, err = fromEscape(token)
		case token[0] == '[':
			token, err = fromClass(token)
		case token[0] == '{' && len(out) > 0:
			token = fromRepeat(out[len(out)-1], token)
		}
		if err != nil {
			return "", err
		}
		out = append(out, token)
	}
	return strings.Join(out, ""), nil
}

func fromEscape(token string) (string, error) {
	switch token {
	case `\s`:
		return `[[:space:]]`, nil
	case `\S`:
		return `[^[:space:]]`, nil
	case `\h`:
		return "[" + horizontalSpace + "]", nil
	case `\H`:
		return "[^" + horizontalSpace + "]", nil
	case `\v`:
		return "[" + verticalSpace + "]", nil
	case `\V`:
		return "[^" + verticalSpace + "]", nil
	case `\Z`:
		return `(?:\n?\z)`, nil
	}
	if strings.IndexByte("123456789gk", token[1]) >= 0 {
		return "", errors.New("a backreference")
	}
	return fromCharacter(token), nil
}

// fromCharacter rewrites the escapes that mean the same inside a class and outside.
func fromCharacter(token string) string {
	switch {
	case token == `\e`:
		return `\x1B`
	case token[1] == 'u' && len(token) == len(`\u0000`):
		return `\x{` + token[2:] + `}`
	case token[1] >= utf8.RuneSelf:
		return token[1:]
	}
	return token
}

func fromClass(class string) (_ string, err error) {
	return escapeToken.ReplaceAllStringFunc(class, func(token string) string {
		// Go's \s lacks the vertical tab. Each rewriting starts and ends with a class, so that no hyphen makes a range of it.
		switch token {
		case `\s`:
			return `\s\v\s`
		case `\S`:
			return `\d[:^space:]`
		case `\b`:
			return `\x08`
		case `\v`:
			err = errors.New(`\v within a class`)
		}
		return fromCharacter(token)
	}), err
}

// fromRepeat returns what follows an atom to repeat it as the count says. A high count becomes several
// lower ones, if the atom is a character or a class.
func fromRepeat(atom, count string) string {
	low, high, ranged := strings.Cut(count[1:len(count)-1], ",")
	if low == "" {
		low = "0"
	}
	if !ranged {
		high = low
	}
	// A count that overflows is read as the highest int, and an open end as 0.
	least, _ := strconv.Atoi(low)
	most, _ := strconv.Atoi(high)
	single := atom[0] == '[' || atom[0] == '\\' && !strings.HasPrefix(atom, `\Q`) || !strings.ContainsAny(atom, "(){}|*+?^")
	var steps strings.Builder
	for single && max(least, most) > repeatStep && max(least, most) <= maxRepeat && (high == "" || least <= most) {
		fmt.Fprintf(&steps, "{%d,%d}%s", min(least, repeatStep), repeatStep, atom)
		least, most = max(least-repeatStep, 0), most-repeatStep
	}
	if high == "" {
		return fmt.Sprintf("%s{%d,}", &steps, least)
	}
	return fmt.Sprintf("%s{%d,%d}", &steps, least, most)
}
