package client

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

// The bounds of one request. Its bytes leave room for JSON's escapes.
const (
	lookupValues = 10_000
	lookupBytes  = 256 << 10
)

// Lookup is what the server knows of one input.
type Lookup struct {
	Input string `json:"input"`
	// Kind and Value are nil if the input is no value.
	Kind       *string           `json:"kind"`
	Value      *string           `json:"value"`
	Live       bool              `json:"live"`
	Allowed    bool              `json:"allowed"`
	Indicators []LookupIndicator `json:"indicators"`
	Objects    int               `json:"objects"`
	// Rest holds the item's other members.
	Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

// LookupIndicator is an indicator that bears on a value.
type LookupIndicator struct {
	ID    string `json:"id"`
	Value string `json:"value"`
	// Relation is exact, covers or related.
	Relation string  `json:"relation"`
	Live     bool    `json:"live"`
	Reason   *string `json:"reason"`
	TLP      *string `json:"tlp"`
	// Rest holds the indicator's other members.
	Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

// LookUp passes on an answer for each input, in order. It makes as many requests as the inputs need.
func (c Client) LookUp(ctx context.Context, inputs []string, each func(Lookup) error) error {
	for len(inputs) > 0 {
		count := 0
		for size := 0; count < min(len(inputs), lookupValues) && size < lookupBytes; count++ {
			size += len(inputs[count])
		}
		var answer struct {
			Items []Lookup `json:"items"`
		}
		request := map[string][]string{"values": inputs[:count]}
		if err := c.Call(ctx, http.MethodPost, "/api/lookup", request, &answer); err != nil {
			return err
		}
		for _, item := range answer.Items {
			if err := each(item); err != nil {
				return err
			}
		}
		inputs = inputs[count:]
	}
	return nil
}
