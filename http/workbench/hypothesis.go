package workbench

import (
	"net/http"
	"slices"
	"time"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (n *Notebook) mountHypotheses(a *api.API) {
	const tag, path = "Investigations", "/analysis/investigations/{id}/hypotheses"
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: path, Need: auth.InvestigationUpdateOwn, Status: http.StatusCreated,
		Tag: tag, Summary: "Add a hypothesis",
	}, n.addHypothesis)
	api.Handle(a, api.Route{
		Method: http.MethodPatch, Path: path + "/{hyp_id}", Need: auth.InvestigationUpdateOwn,
		Tag: tag, Summary: "Change some of a hypothesis's fields",
	}, n.updateHypothesis)
}

type hypothesisJSON struct {
	ID                     string    `json:"id" format:"uuid"`
	Title                  string    `json:"title"`
	Description            string    `json:"description"`
	SourceReliability      string    `json:"source_reliability" enum:"A,B,C,D,E,F"`
	InformationCredibility int       `json:"information_credibility" minimum:"1" maximum:"6"`
	Confidence             *int      `json:"stix_confidence" doc:"90, 70, 50, 30 or 10 for credibility 1 to 5, and null for 6."`
	Tags                   []string  `json:"tags"`
	Status                 string    `json:"status" enum:"open,supported,refuted,inconclusive"`
	Supporting             []string  `json:"supporting_evidence"`
	Refuting               []string  `json:"refuting_evidence"`
	RetractedEvidence      bool      `json:"retracted_evidence" doc:"It cites an object that is retracted."`
	AuthorID               string    `json:"author_id" format:"uuid"`
	CreatedAt              time.Time `json:"created_at"`
	UpdatedAt              time.Time `json:"updated_at"`
	ETag                   string    `json:"etag" doc:"For If-Match. It moves only when this hypothesis changes."`
}

func hypothesisOf(h queries.Hypothesis, retracted []string) hypothesisJSON {
	isRetracted := func(id string) bool { return slices.Contains(retracted, id) }
	return hypothesisJSON{
		ID: h.ID, Title: h.Title, Description: h.Description, Tags: h.Tags, Status: h.Status,
		SourceReliability: h.SourceReliability, InformationCredibility: h.InformationCredibility, Confidence: h.Confidence(),
		Supporting: h.Supporting, Refuting: h.Refuting,
		RetractedEvidence: slices.ContainsFunc(slices.Concat(h.Supporting, h.Refuting), isRetracted),
		AuthorID:          h.AuthorID, CreatedAt: h.CreatedAt.UTC(), UpdatedAt: h.UpdatedAt.UTC(), ETag: etag.Of(h.Revision),
	}
}

type hypothesisEditJSON struct {
	Title                  *string   `json:"title,omitempty" maxLength:"500" byHandler:"maxLength" doc:"A new hypothesis needs one."`
	Description            *string   `json:"description,omitempty" maxLength:"100000" byHandler:"maxLength"`
	Status                 *string   `json:"status,omitempty" enum:"open,supported,refuted,inconclusive" byHandler:"enum"`
	SourceReliability      *string   `json:"source_reliability,omitempty" enum:"A,B,C,D,E,F" byHandler:"enum" doc:"F at first."`
	InformationCredibility *int      `json:"information_credibility,omitempty" minimum:"1" maximum:"6" byHandler:"minimum,maximum" doc:"6 at first."`
	Confidence             *int      `json:"stix_confidence,omitempty" minimum:"0" maximum:"100" byHandler:"minimum,maximum" doc:"Sets information_credibility, unless that is given too."`
	Tags                   *[]string `json:"tags,omitempty" doc:"The list replaces the present one."`
	Supporting             *[]string `json:"supporting_evidence,omitempty" doc:"Ids of filed objects. The list replaces the present one."`
	Refuting               *[]string `json:"refuting_evidence,omitempty" doc:"Ids of filed objects. The list replaces the present one."`
}

func (n *Notebook) addHypothesis(c *api.Call, in struct {
	investigationWrite
	Body hypothesisEditJSON
},
) (hypothesisJSON, error) {
	h, revision, err := n.Entries.Hypothesise(c, c.By, in.target(), investigation.HypothesisEdit(in.Body))
	if err != nil {
		return hypothesisJSON{}, err
	}
	return n.sendHypothesis(c, queries.Hypothesis(h), revision)
}

func (n *Notebook) updateHypothesis(c *api.Call, in struct {
	investigationWrite
	HypothesisID string `path:"hyp_id" format:"uuid"`
	Body         hypothesisEditJSON
},
) (hypothesisJSON, error) {
	h, revision, err := n.Entries.Revise(c, c.By, in.target(), in.HypothesisID, investigation.HypothesisEdit(in.Body))
	if err != nil {
		return hypothesisJSON{}, err
	}
	return n.sendHypothesis(c, queries.Hypothesis(h), revision)
}

func (n *Notebook) sendHypothesis(c *api.Call, h queries.Hypothesis, revision int64) (hypothesisJSON, error) {
	retracted, err := n.Queries.RetractedCitations(c, c.By.Tenant, h)
	setETag(c, revision)
	return hypothesisOf(h, retracted), err
}
