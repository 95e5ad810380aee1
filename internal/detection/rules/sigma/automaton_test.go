package sigma

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Few letters make texts that overlap and hold each other, in many more states than have a row.
func TestAutomatonFindsEveryTextThatOccurs(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	random := func(length int, letters string) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = letters[dice.IntN(len(letters))]
		}
		return string(text)
	}
	var texts []string
	for range 3000 {
		texts = append(texts, random(1+dice.IntN(20), "a\x00\xff"))
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	a := newAutomaton(texts)
	if len(a.states) < 4*denseStates {
		t.Fatalf("there are only %d states", len(a.states))
	}
	for range 300 {
		some := texts[dice.IntN(len(texts))]
		value := random(dice.IntN(9), "a\x00\xffz") + some[:dice.IntN(len(some))] + some + random(dice.IntN(30), "a\x00\xff")
		found := make([]bool, len(texts))
		a.find(value, func(text int32) { found[text] = true })
		for i, text := range texts {
			if found[i] != strings.Contains(value, text) {
				t.Fatalf("finding %q in %q gives %t", text, value, found[i])
			}
		}
	}
}
