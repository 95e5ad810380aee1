package similarity

// The flavours of a score, and the choice of both.
const (
	Byte   = "byte"
	Opcode = "opcode"
	Either = "either"
)

// Neighbour is an analysis whose sample resembles that of another, the base.
type Neighbour struct {
	AnalysisID, SHA256, Flavour string
	Score                       float64
	// Earlier says that it was submitted before the base.
	Earlier bool
	Scores
}

// Scores holds the score of each flavour, or nil where a sample has no sketch of it.
type Scores struct{ ByteScore, OpcodeScore *float64 }

// Scores compares two samples in both flavours.
func (s Sketches) Scores(other Sketches) Scores {
	estimate := func(a, b Sketch) *float64 {
		if len(a) == 0 || len(b) == 0 {
			return nil
		}
		return new(Estimate(a, b))
	}
	return Scores{ByteScore: estimate(s.Byte, other.Byte), OpcodeScore: estimate(s.Opcode, other.Opcode)}
}

// OnlyOpcodesAgree reports whether the code of two samples is alike, and their bytes clearly less so.
// A shared compiler or runtime is enough for that.
func (s Scores) OnlyOpcodesAgree() bool {
	const similar, lead = 0.5, 0.15 // the lead is five standard errors of a score
	if s.ByteScore == nil || s.OpcodeScore == nil {
		return false
	}
	bytes, opcodes := *s.ByteScore, *s.OpcodeScore
	return opcodes >= similar && bytes < NearDuplicate && opcodes-bytes >= lead
}

// Only drops the sketch that the flavour does not ask for.
func (s Sketches) Only(flavour string) Sketches {
	switch flavour {
	case Byte:
		s.Opcode = nil
	case Opcode:
		s.Byte = nil
	}
	return s
}

// Best returns the higher score of the flavours that both samples have, the byte one if
// they are equal. The flavour is empty if they have none in common.
func (s Sketches) Best(other Sketches) (flavour string, score float64) {
	if len(s.Byte) > 0 && len(other.Byte) > 0 {
		flavour, score = Byte, Estimate(s.Byte, other.Byte)
	}
	if len(s.Opcode) > 0 && len(other.Opcode) > 0 {
		if opcode := Estimate(s.Opcode, other.Opcode); flavour == "" || opcode > score {
			return Opcode, opcode
		}
	}
	return flavour, score
}
