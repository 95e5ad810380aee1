package emulate

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/platform/fault"
)

const (
	paramDecoys    = "decoys"
	paramBytes     = "bytes"
	paramRequests  = "requests"
	paramOpenHours = "open_hours"
)

// Param is a number that a request may choose, from Min to Max. Type is always "integer".
type Param struct {
	Name, Type, Description string
	Default, Min, Max       int
}

func integer(name, description string, byDefault, least, most int) Param {
	return Param{Name: name, Type: "integer", Description: description, Default: byDefault, Min: least, Max: most}
}

func (p Param) allows(value int) bool { return p.Min <= value && value <= p.Max }

func (p Param) refusal() error {
	return fault.Invalid("suggested_params.%s must be an integer from %d to %d.", p.Name, p.Min, p.Max)
}

// Settings gives each declared parameter its suggested value, or its default. It ignores all other suggestions.
func (t Technique) Settings(suggested jsontext.Value) (map[string]int, error) {
	var members map[string]jsontext.Value
	if len(suggested) > 0 && json.Unmarshal(suggested, &members) != nil {
		return nil, fault.Invalid("suggested_params must be an object.")
	}
	chosen := map[string]int{}
	for _, p := range t.Params {
		if raw, ok := members[p.Name]; ok && raw.Kind() != 'n' {
			var value int
			if json.Unmarshal(raw, &value) != nil {
				return nil, p.refusal()
			}
			chosen[p.Name] = value
		}
	}
	return t.withDefaults(chosen)
}

// withDefaults adds the defaults to chosen, and holds it to the bounds.
func (t Technique) withDefaults(chosen map[string]int) (map[string]int, error) {
	settings := map[string]int{}
	for _, p := range t.Params {
		value, ok := chosen[p.Name]
		if !ok {
			value = p.Default
		}
		if !p.allows(value) {
			return nil, p.refusal()
		}
		settings[p.Name] = value
	}
	return settings, nil
}
