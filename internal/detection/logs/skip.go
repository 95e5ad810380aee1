package logs

import (
	"errors"

	"github.com/custody/custody/internal/platform/jsonscan"
)

// Skip names a record that could not be read.
type Skip struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// cause is why a record is skipped, as a segment spells it.
type cause string

const (
	broken    cause = "broken"
	cutShort  cause = "cut-short"
	tooDeep   cause = "too-deep"
	overlong  cause = "overlong"
	notObject cause = "not-object"
	openQuote cause = "open-quote"
	afterList cause = "after-list"
)

var reasons = map[cause]string{
	broken:    "it is not valid JSON",
	cutShort:  "it is cut short",
	tooDeep:   "it is nested deeper than the limit of 100",
	overlong:  "it is longer than the limit of 1 MiB",
	notObject: "it is not a JSON object: send a table with format=csv, and other text with format=lines",
	openQuote: "it opens a quote that is not closed",
	afterList: "it follows the list of Records, and is not a record",
}

func causeOf(parseErr error) cause {
	switch {
	case errors.Is(parseErr, jsonscan.ErrCutShort):
		return cutShort
	case errors.Is(parseErr, jsonscan.ErrTooDeep):
		return tooDeep
	}
	return broken
}
