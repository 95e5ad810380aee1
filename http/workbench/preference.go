package workbench

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/http/api"
)

func (n *Notebook) mountPreferences(a *api.API) {
	const tag, path = "Preferences", "/prefs/{key}"
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: path, Need: api.AnyUser,
		Tag: tag, Summary: "Read one of your preferences",
	}, n.readPreference)
	api.Handle(a, api.Route{
		Method: http.MethodPut, Path: path, Need: api.AnyUser,
		Tag: tag, Summary: "Set one of your preferences",
	}, n.setPreference)
}

type preferencePath struct {
	Key string `path:"key" doc:"Any text, percent-encoded."`
}

type preferenceJSON struct {
	Key   string         `json:"key"`
	Value jsontext.Value `json:"value"`
}

func (n *Notebook) readPreference(c *api.Call, in preferencePath) (preferenceJSON, error) {
	value, err := n.Queries.Preference(c, c.By, in.Key)
	return preferenceJSON{Key: in.Key, Value: value}, err
}

type newPreferenceJSON struct {
	Value jsontext.Value `json:"value" doc:"Any JSON. It comes back value for value."`
}

func (n *Notebook) setPreference(c *api.Call, in struct {
	preferencePath
	Body newPreferenceJSON
},
) (preferenceJSON, error) {
	return preferenceJSON{Key: in.Key, Value: in.Body.Value}, n.Preferences.Set(c, c.By, in.Key, in.Body.Value)
}
