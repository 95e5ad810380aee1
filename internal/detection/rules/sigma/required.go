package sigma

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxChoice is the most alternatives that are worth looking for, and maxClass the most characters of a class.
	maxChoice = 64
	maxClass  = 8
)

// choice is folded texts, of which a value must contain one.
type choice []string

func (c choice) in(folded string) bool {
	return slices.ContainsFunc(c, func(text string) bool { return strings.Contains(folded, text) })
}

// rarest guesses which choice the fewest values satisfy: the one whose shortest text is the longest.
func rarest(choices []choice) choice {
	shortest := func(c choice) int {
		return len(slices.MinFunc(c, func(a, b string) int { return len(a) - len(b) }))
	}
	return slices.MaxFunc(choices, func(a, b choice) int { return cmp.Or(shortest(a)-shortest(b), len(b)-len(a)) })
}

// requiredChoices returns choices that every match of an expression satisfies.
func requiredChoices(tree *syntax.Regexp) (all []choice) {
	var one choice
	switch tree.Op {
	case syntax.OpLiteral:
		// Beyond ASCII, the folding of regexp and ours may differ.
		if tree.Flags&syntax.FoldCase == 0 || slices.Max(tree.Rune) < utf8.RuneSelf {
			one = choice{fold(string(tree.Rune))}
		}
	case syntax.OpCharClass:
		one = charactersOf(tree.Rune)
	case syntax.OpAlternate:
		for _, sub := range tree.Sub {
			own := requiredChoices(sub)
			if len(own) == 0 {
				return nil
			}
			one = append(one, rarest(own)...)
		}
	case syntax.OpRepeat:
		if tree.Min > 0 {
			return requiredChoices(tree.Sub[0])
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			all = append(all, requiredChoices(sub)...)
		}
		return all
	}
	slices.Sort(one)
	if one = slices.Compact(one); len(one) == 0 || len(one) > maxChoice {
		return nil
	}
	return []choice{one}
}

// charactersOf lists a small class, which is given as pairs of its first and last characters.
func charactersOf(ranges []rune) (characters choice) {
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if len(characters) == maxClass {
				return nil
			}
			characters = append(characters, fold(string(r)))
		}
	}
	return characters
}
