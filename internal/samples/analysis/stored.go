package analysis

// Stored is a sample as a hunt needs it: where its bytes are, and the analysis that stands for them.
type Stored struct {
	AnalysisID, SHA256, Name string
	Size                     int64
}
