package workbench

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/custody/custody/commands/sweep"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// Sweeps is the route that starts a sweep.
type Sweeps struct{ Commands *sweep.Sweeps }

// Mount adds the route.
func (s *Sweeps) Mount(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/sweeps", Need: auth.RuleTest, BodyBytes: lookupBytes, BodySetting: "of a sweep",
		Status: http.StatusAccepted, Tag: "Values", Summary: "Start a job that searches the kept logs and the SIEMs for values",
	}, s.start)
}

type sweepJSON struct {
	Values   []string `json:"values,omitzero" maxItems:"100000" byHandler:"maxItems" doc:"Each may be padded or defanged"`
	Text     *string  `json:"text,omitzero" doc:"A pasted list, or prose, to take the values from"`
	SourceID string   `json:"source_id,omitempty" doc:"A source, whose live values are searched for"`
	Since    string   `json:"since,omitempty" doc:"A time; inclusive, by the records' own"`
	Until    string   `json:"until,omitempty" doc:"Inclusive. A date alone takes in that whole day."`
}

func (s *Sweeps) start(c *api.Call, in struct{ Body sweepJSON }) (out startedJSON, err error) {
	request := sweep.Request{Values: in.Body.Values, SourceID: in.Body.SourceID}
	switch values, text, source := in.Body.Values != nil, in.Body.Text != nil, in.Body.SourceID != ""; {
	case values == (text || source), text && source:
		return out, fault.Invalid("give one of values, text and source_id")
	case text:
		request.Values = valuesInList(*in.Body.Text)
	}
	since, sinceErr := optionalTime("since", in.Body.Since)
	until, untilErr := optionalTime("until", in.Body.Until)
	if err := cmp.Or(sinceErr, untilErr); err != nil {
		return out, err
	}
	if input.IsDate(in.Body.Until) {
		until = until.AddDate(0, 0, 1).Add(-time.Nanosecond)
	}
	request.Since, request.Until = since, until
	out.JobID, err = s.Commands.Start(c, c.By, request)
	return out, err
}

// valuesInList takes a line that is one value as it is, even where prose would read it as a file name, as with invoice.zip.
func valuesInList(text string) (written []string) {
	for line := range strings.Lines(text) {
		if len(strings.Fields(line)) == 1 && !strings.ContainsAny(line, `,;"'`) && value.Parse(line).Kind != "" {
			written = append(written, line)
		} else {
			written = append(written, valuesIn(line)...)
		}
	}
	return written
}

// optionalTime reads a blank field as the zero time.
func optionalTime(field, text string) (time.Time, error) {
	if strings.TrimSpace(text) == "" {
		return time.Time{}, nil
	}
	return input.Time(field, text)
}
