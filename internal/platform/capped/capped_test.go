package capped

import "testing"

func TestBufferKeepsTheStartAndAcceptsTheRest(t *testing.T) {
	b := Buffer{Limit: 4}
	for _, step := range []struct {
		write, kept string
		truncated   bool
	}{{"ab", "ab", false}, {"cd", "abcd", false}, {"ef", "abcd", true}, {"", "abcd", true}} {
		n, err := b.Write([]byte(step.write))
		if n != len(step.write) || err != nil || b.String() != step.kept || b.Truncated() != step.truncated {
			t.Errorf("writing %q gave %d, %v, and left %q, truncated %t", step.write, n, err, b.Bytes(), b.Truncated())
		}
	}
}
