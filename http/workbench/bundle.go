package workbench

import (
	"bufio"
	"io"
	"net/http"
	"strconv"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/queries"
)

// Bundles is the route that exports an investigation's evidence.
type Bundles struct{ Queries *queries.Queries }

// Mount adds the route.
func (b *Bundles) Mount(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/analysis/investigations/{id}/bundle", Need: auth.InvestigationReadOwn, Load: api.Export,
		Produces: []string{"application/json"}, Tag: "Evidence", Summary: "Export the evidence as a STIX bundle",
	}, b.export)
}

func (b *Bundles) export(c *api.Call, in struct {
	investigationPath
	TLP string `query:"tlp" doc:"The highest level to include. The header X-Withheld-Count says how many objects are left out, and X-Unmarked-Count how many of the rest have no TLP."`
},
) (_ api.Written, err error) {
	ceiling := stix.Red
	// An empty tlp is more likely a script's unset variable than a wish for everything.
	if c.Request.URL.Query().Has("tlp") {
		if ceiling, err = stix.ParseTLP("tlp", in.TLP); err != nil {
			return api.Written{}, err
		}
	}
	d, err := b.Queries.ReadableDossier(c, c.By, in.ID)
	if err != nil {
		return api.Written{}, err
	}
	defer d.Release()
	if d, _, err = d.Disclosed(c, ceiling); err != nil {
		return api.Written{}, err
	}
	c.Writer.Header().Set("X-Unmarked-Count", strconv.Itoa(d.Unmarked()))
	c.Writer.Header().Set("X-Withheld-Count", strconv.Itoa(d.Withheld))
	return c.Send("application/json", func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 64<<10)
		if err := d.WriteBundle(buffered, ceiling.String()); err != nil {
			return err
		}
		return buffered.Flush()
	})
}
