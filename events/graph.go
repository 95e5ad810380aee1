package events

var graphEvents = []Event{InvestigationSeeded{}, ExpandRequested{}, MaterializeRequested{}, CorrelationLinked{}}

// InvestigationSeeded gives an investigation the values to build from and to watch for. It may come with the creation or later.
// A seed that an analyst had unfiled is back.
type InvestigationSeeded struct {
	InvestigationID string `json:"investigation_id"`
	JobID           string `json:"job_id"`
	Seeds           []Seed `json:"seeds"`
}

// Type implements [Event].
func (InvestigationSeeded) Type() string { return "investigation.seeded.v1" }

// Subjects implements [Event].
func (e InvestigationSeeded) Subjects() []string { return []string{e.InvestigationID, e.JobID} }

// Job implements [JobRequester].
func (e InvestigationSeeded) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindBuild} }

// Seed is a value in the form in which it is looked for, and the STIX id of its node.
type Seed struct {
	Type   string `json:"type"`
	Value  string `json:"value"`
	NodeID string `json:"node_id"`
}

// ExpandRequested asks for a node's neighbours, on the job's stream.
type ExpandRequested struct {
	InvestigationID string `json:"investigation_id"`
	JobID           string `json:"job_id"`
	NodeID          string `json:"node_id"`
}

// Type implements [Event].
func (ExpandRequested) Type() string { return "graph.expand_requested.v1" }

// Subjects implements [Event].
func (e ExpandRequested) Subjects() []string { return []string{e.InvestigationID, e.JobID, e.NodeID} }

// Job implements [JobRequester].
func (e ExpandRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindExpand} }

// MaterializeRequested asks for what exists only in a graph to be written to the workspace, on the job's stream.
type MaterializeRequested struct {
	InvestigationID string `json:"investigation_id"`
	JobID           string `json:"job_id"`
}

// Type implements [Event].
func (MaterializeRequested) Type() string { return "graph.materialize_requested.v1" }

// Subjects implements [Event].
func (e MaterializeRequested) Subjects() []string { return []string{e.InvestigationID, e.JobID} }

// Job implements [JobRequester].
func (e MaterializeRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindMaterialize} }

// CorrelationLinked files an object by the correlation engine's finding. It is the output of a build, an expansion or an ingest.
type CorrelationLinked struct {
	Link
	ObjectID   string `json:"object_id"`
	ObjectType string `json:"object_type"`
	// NodeID is the node that led to it, and Reason is how: name, value, range (which is anything that covers it), hosted or neighbour.
	NodeID string `json:"node_id"`
	Reason string `json:"reason"`
}

// Type implements [Event].
func (CorrelationLinked) Type() string { return "correlation.linked.v1" }

// Subjects implements [Event].
func (e CorrelationLinked) Subjects() []string { return []string{e.InvestigationID, e.ObjectID} }
