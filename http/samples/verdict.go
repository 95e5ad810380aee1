package samples

import (
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/samples/analysis"
)

type verdictJSON struct {
	Level   string              `json:"level" enum:"malicious,suspicious,incomplete,nothing_found"`
	Reasons []verdictReasonJSON `json:"reasons" doc:"The gravest first"`
}

type verdictReasonJSON struct {
	Code        string  `json:"code" doc:"known_indicator, reputation, signature, sandbox, stage_failed, or a finding's code"`
	Message     string  `json:"message"`
	AnalysisID  string  `json:"analysis_id" format:"uuid" doc:"The file that it was found in"`
	Value       *string `json:"value" doc:"Of known_indicator: the hash, link or sender that is covered"`
	IndicatorID *string `json:"indicator_id"`
}

func verdictOf(v *analysis.Verdict) *verdictJSON {
	if v == nil {
		return nil
	}
	return &verdictJSON{v.Level, api.Map(v.Reasons, func(r analysis.Reason) verdictReasonJSON {
		return verdictReasonJSON{r.Code, r.Message, r.AnalysisID, api.OrNull(r.Value), api.OrNull(r.IndicatorID)}
	})}
}
