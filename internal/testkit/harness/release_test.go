package harness

import (
	"strings"
	"testing"
)

func TestACommitThatTheHistoryLacksIsNamed(t *testing.T) {
	commit := strings.Repeat("1", 40)
	_, err := BuildRelease(t.Context(), commit)
	if err == nil || !strings.Contains(err.Error(), "the history lacks the commit "+commit) {
		t.Fatalf("got %v", err)
	}
}
