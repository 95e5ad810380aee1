package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (w *Workbench) mountEvidence(a *api.API) {
	const tag, path = "Evidence", "/analysis/investigations/{id}/evidence"
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: path, Need: auth.InvestigationReadOwn,
		Tag: tag, Summary: "List what is filed in an investigation",
	}, w.listEvidence)
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: path, Need: auth.InvestigationUpdateOwn, Status: http.StatusCreated,
		Tag: tag, Summary: "File a workspace object as confirmed",
	}, w.fileEvidence)
	api.Handle(a, api.Route{
		Method: http.MethodPatch, Path: path + "/{object_id}", Need: auth.InvestigationUpdateOwn,
		Tag: tag, Summary: "Set the link type of a filed object",
	}, w.relinkEvidence)
	api.Handle(a, api.Route{
		Method: http.MethodDelete, Path: path + "/{object_id}", Need: auth.InvestigationUpdateOwn, Status: http.StatusNoContent,
		Tag: tag, Summary: "Take an object out of an investigation, and keep it out",
	}, w.unfileEvidence)
}

type evidenceJSON struct {
	Object                 api.Lazy   `json:"object"`
	Origin                 string     `json:"origin"`
	LinkType               string     `json:"link_type" enum:"suggested,inferred,confirmed"`
	STIXConfidence         *int       `json:"stix_confidence" doc:"The link's confidence, from 0 to 100."`
	InformationCredibility int        `json:"information_credibility" doc:"From 1 to 5 by the confidence, and 6 without one."`
	CampaignIDs            []string   `json:"campaign_ids" doc:"The investigation's, as they stand now."`
	FiledAt                time.Time  `json:"filed_at"`
	TLP                    *string    `json:"tlp"`
	Label                  string     `json:"label" doc:"The object's name or value."`
	Retracted              bool       `json:"retracted" doc:"Every ingest that brought it has been retracted."`
	Reason                 *string    `json:"reason,omitzero" required:"false" doc:"With rejected=true: why it was taken out. It may be empty."`
	RejectedAt             *time.Time `json:"rejected_at,omitempty" doc:"With rejected=true."`
}

func (w *Workbench) evidenceOf(c *api.Call, e queries.Evidence) evidenceJSON {
	return evidenceJSON{
		Object: w.body(c, e.Object), Origin: e.Origin, LinkType: e.LinkType, STIXConfidence: e.Confidence,
		InformationCredibility: e.Credibility(), CampaignIDs: e.CampaignIDs, FiledAt: e.FiledAt.UTC(), TLP: api.OrNull(e.TLP.String()),
		Label: e.Label, Retracted: e.Retracted, Reason: e.Reason, RejectedAt: inUTC(e.RejectedAt),
	}
}

func (w *Workbench) listEvidence(c *api.Call, in struct {
	investigationPath
	api.Paging
	Type     string `query:"type" doc:"A STIX type."`
	LinkType string `query:"link_type" enum:"suggested,inferred,confirmed"`
	Text     string `query:"q" doc:"Text in the label or the id, in any letter case. A value may be defanged."`
	Rejected bool   `query:"rejected" doc:"Lists what analysts took out instead, with the link that it had."`
},
) (api.Page[evidenceJSON], error) {
	only := queries.EvidenceFilter{Type: stixType(in.Type), LinkType: in.LinkType, Text: in.Text, Rejected: in.Rejected}
	page, err := w.Queries.Evidence(c, c.By, in.ID, only, in.Query())
	return api.PageOf(in.Paging, page, func(e queries.Evidence) evidenceJSON { return w.evidenceOf(c, e) }), err
}

type filingJSON struct {
	ObjectID string `json:"object_id"`
}

func (w *Workbench) fileEvidence(c *api.Call, in struct {
	investigationWrite
	Body filingJSON
},
) (evidenceJSON, error) {
	objectID, err := w.Queries.ObjectID(c, c.By.Tenant, in.Body.ObjectID)
	if err != nil {
		return evidenceJSON{}, err
	}
	if err := w.Investigations.File(c, c.By, in.target(), objectID); err != nil {
		return evidenceJSON{}, err
	}
	filed, err := w.Queries.FiledObject(c, c.By, in.ID, objectID)
	return w.evidenceOf(c, filed), err
}

type evidenceWrite struct {
	investigationWrite
	ObjectID string `path:"object_id"`
}

type relinkingJSON struct {
	LinkType string `json:"link_type" enum:"suggested,inferred,confirmed" byHandler:"enum"`
}

func (w *Workbench) relinkEvidence(c *api.Call, in struct {
	evidenceWrite
	Body relinkingJSON
},
) (evidenceJSON, error) {
	objectID, err := w.Queries.ObjectID(c, c.By.Tenant, in.ObjectID)
	if err != nil {
		return evidenceJSON{}, err
	}
	if err := w.Investigations.Relink(c, c.By, in.target(), objectID, in.Body.LinkType); err != nil {
		return evidenceJSON{}, err
	}
	filed, err := w.Queries.FiledObject(c, c.By, in.ID, objectID)
	return w.evidenceOf(c, filed), err
}

func (w *Workbench) unfileEvidence(c *api.Call, in struct {
	evidenceWrite
	Reason string `query:"reason" doc:"Up to 2,000 characters, for the timeline and the list of what was rejected."`
},
) (api.None, error) {
	objectID, err := w.Queries.ObjectID(c, c.By.Tenant, in.ObjectID)
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, w.Investigations.Reject(c, c.By, in.target(), objectID, in.Reason)
}
