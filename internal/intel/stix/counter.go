package stix

import "github.com/custody/custody/internal/platform/fault"

// MaxLeadingRejections is how many entries a body may begin with that all give nothing.
// Each rejection is an event, so without a bound a small body of noise would fill the log.
const MaxLeadingRejections = 1000

// Counter counts the entries of a body, and refuses one that begins with nothing but rejections.
type Counter struct {
	Count int
	// Usable is set once an entry was not rejected.
	Usable bool
	// First is the first rejection.
	First *Rejection
}

// Add counts an entry, given its rejection if it has one.
func (c *Counter) Add(rejection *Rejection) error {
	c.Count++
	switch {
	case rejection == nil:
		c.Usable = true
	case c.First == nil:
		c.First = rejection
	}
	if c.Usable || c.Count < MaxLeadingRejections {
		return nil
	}
	return fault.Invalid("the first 1,000 entries are all rejected, so the body is refused whole; the first: %s", c.First.Message)
}
