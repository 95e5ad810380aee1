package redteam

import (
	_ "embed"
	"html/template"
	"io"
	"net/http"
	"strings"

	"github.com/custody/custody/commands/engagement"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

//go:embed drill.html
var drillPage string

// Drills serves the page behind a phishing drill's link, to anyone who has it.
type Drills struct {
	Queries    *queries.Queries
	Engagement *engagement.Commands
}

// Mount adds the route to the root.
func (d *Drills) Mount(a *api.API) {
	page := template.Must(template.New("drill").Parse(drillPage))
	route := api.Route{
		Method: http.MethodGet, Path: "/drill/{token}", Open: true, Produces: []string{"text/html"},
		Tag: "Red team", Summary: "Say that this was an exercise, and count the visit; 410 once the drill is closed",
	}
	api.Handle(a, route, func(c *api.Call, in struct {
		Token string `path:"token"`
	},
	) (api.Written, error) {
		open, err := d.visit(c, strings.ToLower(strings.TrimSpace(in.Token)))
		if err != nil {
			return api.Written{}, err
		} else if !open {
			c.Status = http.StatusGone
		}
		c.Writer.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
		return c.Send("text/html; charset=utf-8", func(w io.Writer) error { return page.Execute(w, open) })
	})
}

// visit does not count HEAD, which is how mail filters and link previews look.
func (d *Drills) visit(c *api.Call, id string) (open bool, err error) {
	if open, err = d.Engagement.Visit(c, id, c.Request.Method == http.MethodGet); open || err != nil {
		return open, err
	}
	existed, err := d.Queries.HasDrill(c, id)
	if err == nil && !existed {
		err = fault.NotFound("no such drill")
	}
	return false, err
}
