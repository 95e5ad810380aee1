package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/custody/custody/http/api"
)

type parameters struct {
	api.Paging
	Name   string    `path:"name"`
	Order  string    `query:"order" enum:"asc,desc" default:"asc"`
	Owner  string    `query:"owner" format:"uuid"`
	Score  float64   `query:"score" minimum:"0" maximum:"1"`
	Active *bool     `query:"active"`
	Since  time.Time `query:"since"`
	After  int64     `header:"Last-Event-ID"`
}

func bindingSite(t *testing.T) site {
	s := newSite(t, roomy())
	api.Handle(s.API, open(http.MethodGet, "/things/{name}"), func(_ *api.Call, in parameters) (string, error) {
		active := "unset"
		if in.Active != nil {
			active = fmt.Sprint(*in.Active)
		}
		return fmt.Sprintf("%s|%d|%d|%s|%s|%g|%s|%s|%d", in.Name, in.Page, in.PageSize, in.Order, in.Owner,
			in.Score, active, in.Since.UTC().Format(time.DateTime), in.After), nil
	})
	return s
}

func TestParametersAreBoundOrTakeTheirDefaults(t *testing.T) {
	s := bindingSite(t)
	const defaults = `|1|25|asc||0|unset|0001-01-01 00:00:00|0"`
	s.send("GET /things/a", nil).is(200, `"a`+defaults)
	s.send("GET /things/a?page=&order=+&active=&unknown=1", nil).is(200, `"a`+defaults)
	s.send("GET /things/a%2Fb", nil).is(200, `"a/b`+defaults)
	s.send("GET /things/a%2541", nil).is(200, `"a%41`+defaults)
	s.send("GET /things/a?page=+2&page_size=200&order=DESC&owner=AAAAAAAA-0000-4000-8000-000000000001"+
		"&score=1&active=false&since=2026-03-04T12:00:00%2B02:00", nil, "Last-Event-ID: 9007199254740993").
		is(200, `"a|2|200|desc|aaaaaaaa-0000-4000-8000-000000000001|1|false|2026-03-04 10:00:00|9007199254740993"`)
}

func TestABadParameterIsNamed(t *testing.T) {
	s := bindingSite(t)
	for target, want := range map[string]string{
		"a?page=0":                    "page must be at least 1",
		"a?page_size=201":             "page_size must be at most 200",
		"a?page=1.5":                  "page must be a whole number",
		"a?page=99999999999999999999": "page must be a whole number",
		"a?score=NaN":                 "score must be a number",
		"a?score=Inf":                 "score must be at most 1",
		"a?score=-0.1":                "score must be at least 0",
		"a?order=up":                  "order must be one of asc, desc",
		"a?owner=ada":                 "owner must be a UUID",
		"a?active=perhaps":            "active must be true or false",
		"a?since=teatime":             "since must be a date or a time",
		"a?order=%ff":                 "order must be valid UTF-8",
		"a?order=100%":                "the query string is not URL-encoded",
		"a%00":                        "name must not contain a NUL",
	} {
		s.send("GET /things/"+target, nil).is(422, want)
	}
	s.send("GET /things/a", nil, "Last-Event-ID: last").is(422, "Last-Event-ID must be a whole number")
}
