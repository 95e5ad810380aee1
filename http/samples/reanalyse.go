package samples

import (
	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/http/api"
)

type reanalysisJSON struct {
	Password string `json:"password,omitempty" doc:"To try instead of the earlier one"`
}

func (s *Samples) reanalyse(c *api.Call, in struct {
	analysisPath
	Body reanalysisJSON
},
) (submittedJSON, error) {
	r, err := s.unerased(c, in.ID)
	if err != nil {
		return submittedJSON{}, err
	}
	_, marked, err := s.Queries.Tree(c, r.ID)
	if err != nil {
		return submittedJSON{}, err
	}
	o, err := s.Samples.Reanalyse(c, c.By, sample.Ref{ID: r.ID, SHA256: r.SHA256}, in.Body.Password, marked)
	return submittedOf(o), err
}
