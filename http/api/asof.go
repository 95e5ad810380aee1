package api

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// takesAsOf holds for every read of the read models: the same queries simply run over a past state.
func (r Route) takesAsOf() bool {
	return r.reads() && r.Need != "" && !r.PresentOnly && !slices.Contains(r.Produces, "text/event-stream")
}

// applyAsOf has an admitted call read as of the moment that its as_of names, if it has one. So the caller is judged as of today.
func (c *Call) applyAsOf(query url.Values) error {
	switch {
	case !query.Has("as_of"):
		return nil
	case !c.route.takesAsOf():
		return fault.Invalid("as_of: this route answers only for the present")
	case !c.By.Can(auth.AuditRead):
		return fault.Forbidden("as_of needs the permission %s", auth.AuditRead)
	}
	moment, err := c.parseMoment(query.Get("as_of"))
	if err != nil {
		return err
	}
	c.Writer.Header().Set("X-As-Of-Sequence", strconv.FormatInt(moment.Sequence, 10))
	c.Context = queries.AsOf(c.Context, moment)
	return nil
}

func (c *Call) parseMoment(text string) (queries.Moment, error) {
	sequence, at, err := input.Moment("as_of", text)
	switch {
	case err != nil:
		return queries.Moment{}, err
	case at == nil:
		return c.api.Queries.MomentOf(c, sequence)
	}
	return c.api.Queries.MomentAt(c, *at)
}
