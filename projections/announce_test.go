package projections

import "testing"

// Queries keep a caller until this moves, so a rewind must not bring back a key that was revoked.
func TestARewindDoesNotUndoAChangeOfAccess(t *testing.T) {
	p := New(nil, nil, nil, nil)
	p.announce(checkpoint{sequence: 9, access: 9}, false)
	p.announce(checkpoint{sequence: 7, access: 4}, false)
	if p.AccessChanged() != 9 || p.Sequence() != 7 {
		t.Errorf("access changed at %d, and the sequence is %d", p.AccessChanged(), p.Sequence())
	}
}
