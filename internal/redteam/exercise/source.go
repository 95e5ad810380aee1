package exercise

// Source is intelligence that names techniques: a campaign, an intrusion set or an analysis.
type Source struct {
	Type, ID, Name string
	// TechniqueIDs are sorted, without repeats.
	TechniqueIDs []string
}
