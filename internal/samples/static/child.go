package static

import (
	"encoding/json"
	"fmt"

	"github.com/custody/custody/internal/platform/isolate"
	"github.com/custody/custody/internal/samples/static/capa"
)

// Task is the name of Handler in the table given to isolate.Main.
const Task = "static"

// Handler is the child's side of an Analyser.
func Handler() isolate.Handler {
	return func(setup []byte) (isolate.Serve, error) {
		var rules capa.Rules
		if err := rules.UnmarshalBinary(setup); err != nil {
			return nil, fmt.Errorf("decoding the capa rules: %w", err)
		}
		return func(request isolate.Request) ([]byte, error) {
			return isolate.WithMapped(request.File, func(data []byte) ([]byte, error) {
				report := examine(data, depth(request.Body), &rules)
				return json.Marshal(childReply{Report: report, Sketches: report.Sketches})
			})
		}, nil
	}
}
