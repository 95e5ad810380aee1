package similarity

import "testing"

func TestOnlyOpcodesAgree(t *testing.T) {
	for scores, want := range map[[2]float64]bool{
		{0.54, 0.74}: true, {0.63, 0.97}: true, {0.7, 0.74}: false, {0.85, 1}: false, {0.9, 0.3}: false, {0.1, 0.4}: false,
	} {
		if got := (Scores{&scores[0], &scores[1]}).OnlyOpcodesAgree(); got != want {
			t.Errorf("%v: %t", scores, got)
		}
	}
	text := Sketches{Byte: OfBytes([]byte("a harmless text, which has no opcodes"))}
	if got := text.Scores(text); *got.ByteScore != 1 || got.OpcodeScore != nil || got.OnlyOpcodesAgree() {
		t.Errorf("a text against itself: %+v", got)
	}
}
