package workbench

import (
	"net/http"
	"strings"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

const (
	maxLookedUp = 10_000
	// lookupBytes leaves room for that many long URLs.
	lookupBytes = 8 * input.MiB
	maxSearched = 2048
)

func (i *Intel) mountLookup(a *api.API) {
	const tag = "Values"
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/lookup", Need: api.AnyUser, BodyBytes: lookupBytes, BodySetting: "of a look-up", OnlyReads: true,
		Tag: tag, Summary: "Look up to 10,000 values up, or those that a text names. It records nothing",
	}, i.lookUpMany)
	api.Handle(a, api.Route{Method: http.MethodGet, Path: "/lookup", Need: api.AnyUser, Tag: tag, Summary: "Look one value up"}, i.lookUpOne)
	api.Handle(a, api.Route{Method: http.MethodGet, Path: "/search", Need: api.AnyUser, Tag: tag, Summary: "Search all that you may read"}, i.search)
}

type lookupJSON struct {
	Values []string `json:"values,omitzero" maxItems:"10000" byHandler:"maxItems" doc:"Each may be padded or defanged"`
	Text   *string  `json:"text,omitzero" doc:"Prose to take the values from, in place of values"`
}

type lookedUpJSON struct {
	Input       string           `json:"input"`
	Kind        *string          `json:"kind" doc:"ip, domain, url, email, hash or name; null for input that is no value"`
	Value       *string          `json:"value" doc:"The canonical form"`
	Live        bool             `json:"live" doc:"A live value covers it"`
	Allowed     bool             `json:"allowed" doc:"The allowlist covers it"`
	Indicators  []indicationJSON `json:"indicators" doc:"Up to 20, the live ones first"`
	Objects     int              `json:"objects" doc:"How many hold it"`
	LastAlertAt *time.Time       `json:"last_alert_at" doc:"When an alert of one of the indicators that cover it was last opened or added to"`
}

type indicationJSON struct {
	ID         string    `json:"id"`
	Value      string    `json:"value"`
	Relation   string    `json:"relation" enum:"exact,covers,related"`
	Live       bool      `json:"live"`
	Reason     *string   `json:"reason" doc:"Why it is not live: retracted, revoked, benign, expired, not_yet_valid, withdrawn, allowed, reserved or unproven"`
	TLP        *string   `json:"tlp"`
	Sources    []string  `json:"sources" doc:"The names of those that carry it"`
	KnownSince time.Time `json:"known_since"`
}

func (i *Intel) lookUpOne(c *api.Call, in struct {
	Value string `query:"value"`
},
) (itemsJSON[lookedUpJSON], error) {
	if in.Value == "" {
		return itemsJSON[lookedUpJSON]{}, fault.Invalid("value is required")
	}
	return i.lookUp(c, []string{in.Value})
}

func (i *Intel) lookUpMany(c *api.Call, in struct{ Body lookupJSON }) (itemsJSON[lookedUpJSON], error) {
	inputs := in.Body.Values
	if (inputs == nil) == (in.Body.Text == nil) {
		return itemsJSON[lookedUpJSON]{}, fault.Invalid("give either values or text")
	}
	if text := in.Body.Text; text != nil {
		inputs = valuesIn(*text)
	}
	return i.lookUp(c, inputs)
}

// valuesIn returns each value that a text names, as it is first written there.
func valuesIn(text string) (written []string) {
	seen := map[value.Value]bool{}
	for found := range value.Find(text) {
		if !seen[found.Value] {
			seen[found.Value], written = true, append(written, text[found.Start:found.End])
		}
	}
	return written
}

func (i *Intel) lookUp(c *api.Call, inputs []string) (out itemsJSON[lookedUpJSON], _ error) {
	if len(inputs) > maxLookedUp {
		return out, fault.Invalid("a look-up takes at most %d values, and this has %d", maxLookedUp, len(inputs))
	}
	answers, err := i.Queries.Lookup(c, c.By.Tenant, api.Map(inputs, value.Parse))
	for n, answer := range answers {
		item := lookedUpJSON{Input: inputs[n], Live: answer.Live, Allowed: answer.Allowed, Objects: answer.Objects, LastAlertAt: answer.LastAlertAt}
		if answer.Kind != "" {
			item.Kind, item.Value = new(string(answer.Kind)), new(answer.Text)
		}
		item.Indicators = api.Map(answer.Indicators, func(found queries.Indication) indicationJSON {
			return indicationJSON{
				ID: found.ID, Value: found.Value, Relation: found.Relation, Live: found.Reason == "",
				Reason: api.OrNull(string(found.Reason)), TLP: api.OrNull(found.TLP.String()), KnownSince: found.KnownSince,
				Sources: api.Map(found.Sources, func(s queries.SourceName) string { return s.Name }),
			}
		})
		out.Items = append(out.Items, item)
	}
	return out, err
}

type searchResultJSON struct {
	Kind    string `json:"kind" enum:"value,object,investigation,sample,rule,alert"`
	ID      string `json:"id"`
	Title   string `json:"title"`
	Snippet string `json:"snippet"`
}

func (i *Intel) search(c *api.Call, in struct {
	Q string `query:"q" doc:"Words, a value in any spelling, an id, part of a sample's name or the start of its hash"`
},
) (out itemsJSON[searchResultJSON], _ error) {
	typed, err := input.Required("q", strings.Join(strings.Fields(in.Q), " "), maxSearched)
	if err != nil {
		return out, err
	}
	results, err := i.Queries.Search(c, c.By, typed)
	out.Items = api.Map(results, func(r queries.SearchResult) searchResultJSON { return searchResultJSON(r) })
	return out, err
}
