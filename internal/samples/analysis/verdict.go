package analysis

// The levels of a verdict, the worst first. There is none that says "clean".
const (
	Malicious    = "malicious"
	Suspicious   = "suspicious"
	Incomplete   = "incomplete"
	NothingFound = "nothing_found"
)

// Verdict is the worst of what was found in a file and in all that it holds.
type Verdict struct {
	Level   string   `json:"level"`
	Reasons []Reason `json:"reasons"`
}

// Reason is one ground of a verdict. It quotes nothing of the file but a link, a sender or a name.
type Reason struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// AnalysisID is the file that it was found in.
	AnalysisID string `json:"analysis_id"`
	// Value is what a live indicator covers, and IndicatorID that indicator.
	Value       string `json:"value,omitzero"`
	IndicatorID string `json:"indicator_id,omitzero"`
}
