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
