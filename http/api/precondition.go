package api

import "github.com/custody/custody/internal/platform/etag"

// Precondition is embedded in the input of a write that takes If-Match.
// Binding puts the header in the call's context, where the command's [etag.Check] finds it.
type Precondition struct {
	IfMatch string `header:"If-Match" doc:"The ETag that was read. If the thing has changed since, the answer is 412."`
}

func (p Precondition) applyTo(c *Call) { c.Context = etag.Expect(c.Context, p.IfMatch) }

// SetETag tags the answer with the state that it shows.
func (c *Call) SetETag(tag string) { c.Writer.Header().Set("ETag", tag) }
