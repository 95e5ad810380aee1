package events

// WitnessStream holds what the log's witnesses have answered.
const WitnessStream = StreamPrefix + "witnesses"

var witnessEvents = []Event{WitnessCosigned{}, WitnessFailed{}}

// WitnessCosigned keeps a checkpoint that a witness has signed too. It calls for neither a seal nor a cosignature.
type WitnessCosigned struct {
	// Name and Key are the witness's, and Size repeats the checkpoint's.
	Name string `json:"name"`
	Key  string `json:"key"`
	Size int64  `json:"size"`
	// Checkpoint has the log's signature, and then the witness's.
	Checkpoint string `json:"checkpoint"`
}

// Type implements [Event].
func (WitnessCosigned) Type() string { return "witness.cosigned.v1" }

// Subjects implements [Event].
func (WitnessCosigned) Subjects() []string { return nil }

// WitnessFailed says why a witness has stopped cosigning. It holds until the witness's next event, and calls for no seal.
type WitnessFailed struct {
	Name  string `json:"name"`
	Key   string `json:"key"`
	Error string `json:"error"`
	// Refused tells a witness that will not cosign from one that is down.
	Refused bool `json:"refused"`
}

// Type implements [Event].
func (WitnessFailed) Type() string { return "witness.failed.v1" }

// Subjects implements [Event].
func (WitnessFailed) Subjects() []string { return nil }
