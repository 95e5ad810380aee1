package sigma

import (
	"sort"
	"strings"
	"sync"
	"unicode"
)

const (
	// minIndexed is the fewest values for which an index pays.
	minIndexed = 64
	bucketBits = 11
)

// cell is one value of one event, as text.
type cell struct {
	event        int
	text, folded string
}

func (c *cell) form(cased bool) string {
	if cased {
		return c.text
	}
	return c.folded
}

// fold drops case, and keeps the number of characters. Going by the capital makes ς and σ one letter.
func fold(text string) string { return strings.Map(foldRune, text) }

func foldRune(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// column is one field of all events. Its lists are in the order of the events.
type column struct {
	cells []cell
	// These are the events in which the field is null or an empty list, and those in which it is an object.
	nulls, objects []int

	// index has, for each hash of three bytes, the set of cells that hold such bytes. The first search builds it.
	index    bitset
	indexing sync.Once
}

// cellsOf returns one event's values.
func (c *column) cellsOf(event int) []cell {
	from := func(event int) int {
		return sort.Search(len(c.cells), func(i int) bool { return c.cells[i].event >= event })
	}
	return c.cells[from(event):from(event+1)]
}

// endsWith reports whether the newest event that has the field is this one.
func (c *column) endsWith(event int) bool {
	isLast := func(events []int) bool { return len(events) > 0 && events[len(events)-1] == event }
	return len(c.cells) > 0 && c.cells[len(c.cells)-1].event == event || isLast(c.nulls) || isLast(c.objects)
}

// findCandidates sets into the cells that may contain all the folded texts. It leaves out none that does.
func (c *column) findCandidates(literals []string, into bitset) {
	into.fill(len(c.cells))
	if len(c.cells) < minIndexed {
		return
	}
	for _, text := range literals {
		c.indexing.Do(c.buildIndex)
		for i := range len(text) - 2 {
			into.intersect(c.bucket(text[i:]))
		}
	}
}

func (c *column) buildIndex() {
	c.index = make(bitset, (len(c.cells)+63)/64<<bucketBits)
	for position, value := range c.cells {
		for i := range len(value.folded) - 2 {
			c.bucket(value.folded[i:]).set(position)
		}
	}
}

// bucket returns the index's set for the first three bytes of a text.
func (c *column) bucket(text string) bitset {
	const goldenRatio = 0x9E3779B1
	hash := (uint32(text[0])<<16 | uint32(text[1])<<8 | uint32(text[2])) * goldenRatio >> (32 - bucketBits)
	words := len(c.index) >> bucketBits
	return c.index[int(hash)*words:][:words]
}
