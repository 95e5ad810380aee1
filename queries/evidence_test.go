package queries

import "testing"

func TestCredibilityFollowsFromConfidence(t *testing.T) {
	for confidence, want := range map[int]int{100: 1, 80: 1, 79: 2, 60: 2, 59: 3, 40: 3, 39: 4, 20: 4, 19: 5, 0: 5} {
		if got := (Evidence{Confidence: &confidence}).Credibility(); got != want {
			t.Errorf("confidence %d gives %d, want %d", confidence, got, want)
		}
	}
	if got := (Evidence{}).Credibility(); got != 6 {
		t.Errorf("no confidence gives %d, want 6", got)
	}
}
