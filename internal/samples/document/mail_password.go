package document

import (
	"regexp"
	"slices"
	"strings"

	"github.com/custody/custody/internal/platform/lazy"
)

// Each password costs a try at every encrypted file, so only the likeliest are kept.
const (
	maxMailPasswords = 12
	maxMentions      = 20
	maxPasswordBytes = 128
	// A password is looked for in this much text after its mention.
	passwordReach, passwordWords = 200, 4
)

var (
	passwordMention = lazy.Regexp(`(?i)(?:\b|_)(?:pass ?(?:word|code|phrase)s?|passwd|pwd?|pass|passwort|kennwort|` +
		`mot de passe|contrase[ñn]a|senha|wachtwoord)\b|пароль|密码|密碼|パスワード|비밀번호`)
	// announced is the word after a colon or "is", as in "the password for this file is: x".
	announced = lazy.Regexp(`(?i)(?:[:=：]|\s(?:is|ist|est|es|lautet|[-–—])\s|\sis:|[是为は])[\s:=：>]*(\S+)`)
	inQuotes  = lazy.Regexp(`["“„«「]([^"“”«»「」\n]+)["”“»」]|(?:^|\s)['‘]([^'’\n]+)['’]`)
	// beforeMention ends where the mention begins, as in "use x as the password".
	beforeMention = lazy.Regexp(`(?i)(\S+)\s+(?:as|is)\s+(?:(?:the|an?|your)\s+(?:\w+\s+)?)?$`)
	// restOfLine is for a password with spaces in it.
	restOfLine = lazy.Regexp(`(?i)^(?:\s+is)?\s*[:=：]\s*(.+)`)
)

// passwordsIn returns the words that may be a password that the texts give, the likeliest first.
func passwordsIn(texts ...string) []string {
	var likely []string
	// following has the first word after each mention, then the second, so that early mentions do not crowd out a late one.
	var following [passwordWords][]string
	for _, text := range texts {
		for _, mention := range passwordMention().FindAllStringIndex(text, maxMentions) {
			after := text[mention[1]:min(mention[1]+passwordReach, len(text))]
			for _, pattern := range []*regexp.Regexp{inQuotes(), announced(), restOfLine()} {
				if match := pattern.FindStringSubmatch(after); match != nil {
					likely = append(likely, strings.Join(match[1:], ""))
				}
			}
			words := strings.Fields(after)
			for i, word := range words[:min(passwordWords, len(words))] {
				following[i] = append(following[i], word)
			}
			if match := beforeMention().FindStringSubmatch(text[max(0, mention[0]-passwordReach):mention[0]]); match != nil {
				following[0] = append(following[0], match[1])
			}
			if _, below, found := strings.Cut(after, "\n"); found {
				if words := strings.Fields(strings.SplitN(strings.TrimSpace(below), "\n", 2)[0]); len(words) == 1 {
					likely = append(likely, words[0]) // it has the next line to itself
				}
			}
		}
	}
	possible := slices.Concat(following[:]...)
	// Of the other words, one with a digit is likelier than prose.
	coded := slices.DeleteFunc(slices.Clone(possible), func(word string) bool { return !strings.ContainsAny(word, "0123456789") })

	var passwords []string
	for _, word := range slices.Concat(likely, coded, possible) {
		for _, spelling := range spellingsOf(strings.TrimSpace(word)) {
			if spelling != "" && len(spelling) <= maxPasswordBytes && !slices.Contains(passwords, spelling) {
				passwords = append(passwords, spelling)
			}
			if len(passwords) == maxMailPasswords {
				return passwords
			}
		}
	}
	return passwords
}

// spellingsOf allows for the marks around a word being the sentence's, or the password's own.
func spellingsOf(word string) []string {
	const enclosing = `"'“”„‘’«»「」()[]<>*:：`
	bare := strings.Trim(strings.TrimRight(word, ".,;。"+enclosing), enclosing)
	if bare == "" {
		return nil
	}
	return []string{bare, word, strings.TrimRight(bare, "!?")}
}
