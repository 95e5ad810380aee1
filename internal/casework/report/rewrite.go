package report

// The statuses of a report.
const (
	StatusDraft     = "draft"
	StatusPublished = "published"
)

// Texts returns the sections that an analyst may rewrite, by their names in JSON.
func (s *Sections) Texts() map[string]*string {
	return map[string]*string{
		"executive_summary": &s.ExecutiveSummary, "key_findings": &s.KeyFindings, "gaps_and_caveats": &s.GapsAndCaveats,
		"judgements": &s.Judgements, "recommendations": &s.Recommendations,
	}
}

// Edited returns the sections with some of their texts replaced.
func (s Sections) Edited(edits map[string]string) Sections {
	for name, text := range s.Texts() {
		if edit, ok := edits[name]; ok {
			*text = edit
		}
	}
	return s
}
