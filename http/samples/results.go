package samples

import (
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/samples/similarity"
	"github.com/custody/custody/internal/samples/static"
)

type staticJSON struct {
	AnalysisID string `json:"analysis_id"`
	static.Report
	SectionCount   int      `json:"section_count"`
	CompletedAt    *string  `json:"static_completed_at" format:"date-time"`
	DeepSignatures []string `json:"deep_yara_matches"`

	Content *document.Content `json:"content" doc:"What a mail, a document or an archive holds. Null for any other file"`
}

func (s *Samples) static(c *api.Call, in analysisPath) (staticJSON, error) {
	r, err := s.unerased(c, in.ID)
	if err != nil {
		return staticJSON{}, err
	}
	if stage, ended := r.Stages[analysis.StaticStage]; !ended {
		return staticJSON{}, fault.NotFound("the static stage has not ended")
	} else if r.StaticBlob == "" {
		return staticJSON{}, fault.NotFound("the static stage was not done: %s", stage.Reason)
	}
	found, err := s.Queries.Findings(c, r)
	return staticJSON{
		AnalysisID: r.ID, Report: found.Static, SectionCount: len(found.Static.Sections),
		CompletedAt: optionalTime(r.StaticAt), DeepSignatures: r.DeepSignatures, Content: found.Content,
	}, err
}

type neighboursJSON struct {
	Items []neighbourJSON `json:"items"`
}

type neighbourJSON struct {
	AnalysisID string  `json:"analysis_id"`
	SHA256     string  `json:"sample_sha256"`
	Similarity float64 `json:"similarity"`
	Flavour    string  `json:"flavour" enum:"byte,opcode"`
	Relation   string  `json:"relation" enum:"near_duplicate,similar"`

	ByteSimilarity   *float64 `json:"byte_similarity" doc:"Null if either sample has no such sketch"`
	OpcodeSimilarity *float64 `json:"opcode_similarity" doc:"Null if either sample has no such sketch"`
	OnlyOpcodesAgree bool     `json:"only_opcodes_agree" doc:"The likeness may be only that of a shared compiler or runtime"`
}

func (s *Samples) similar(c *api.Call, in struct {
	analysisPath
	Threshold float64 `query:"threshold" default:"0.5" minimum:"0" maximum:"1"`
	Flavour   string  `query:"flavour" default:"either" enum:"byte,opcode,either"`
	Limit     int     `query:"limit" default:"25" minimum:"1" maximum:"100"`
},
) (neighboursJSON, error) {
	neighbours, err := s.Queries.Similar(c, c.By.Tenant, in.ID, in.Threshold, in.Flavour, in.Limit)
	return neighboursJSON{Items: api.Map(neighbours, func(n similarity.Neighbour) neighbourJSON {
		relation := "similar"
		if n.Score >= similarity.NearDuplicate {
			relation = "near_duplicate"
		}
		return neighbourJSON{n.AnalysisID, n.SHA256, n.Score, n.Flavour, relation, n.ByteScore, n.OpcodeScore, n.OnlyOpcodesAgree()}
	})}, err
}

type sampleBundleJSON struct {
	Type        string           `json:"type"`
	ID          string           `json:"id"`
	SpecVersion string           `json:"spec_version,omitempty" doc:"Not standard on a bundle, so strict leaves it out"`
	Objects     []jsontext.Value `json:"objects"`
}

func (s *Samples) bundle(c *api.Call, in struct {
	analysisPath
	InvestigationID string `query:"investigation_id" format:"uuid" doc:"Stamp the objects with this tag instead of the newest"`
	Strict          bool   `query:"strict"`
},
) (out sampleBundleJSON, err error) {
	r, err := s.unerased(c, in.ID)
	if err != nil {
		return out, err
	} else if r.Status != analysis.Completed {
		return out, fault.Conflict("the analysis is %s, and has a bundle only when it is completed", r.Status)
	}
	tag, ok := r.Tag(in.InvestigationID)
	if !ok {
		return out, fault.NotFound("investigation_id: the analysis is not tagged with that investigation")
	}
	found, err := s.Queries.Findings(c, r)
	if err != nil {
		return out, err
	}
	return sampleBundleJSON(analysis.NewBundle(r, found, tag, in.Strict)), nil
}

func (s *Samples) download(c *api.Call, in analysisPath) (api.Written, error) {
	r, err := s.unerased(c, in.ID)
	if err != nil {
		return api.Written{}, err
	}
	c.Writer.Header().Set("Content-Disposition", `attachment; filename="`+r.SHA256+`.zip"`)
	return c.Send("application/zip", func(w io.Writer) error {
		return s.Samples.Download(c, c.By, sample.Ref{ID: r.ID, SHA256: r.SHA256}, w)
	})
}
