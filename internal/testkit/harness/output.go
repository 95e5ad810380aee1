package harness

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"
)

const tailLines = 20

// Output keeps what a process writes. It may be read while the process runs.
type Output struct {
	mu   sync.Mutex
	text []byte
}

// Entry is one line of the JSON log.
type Entry map[string]any

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, p...)
	return len(p), nil
}

// String returns the whole lines written so far.
func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.text[:bytes.LastIndexByte(o.text, '\n')+1])
}

// Tail returns the last few lines, for an error message.
func (o *Output) Tail() string {
	lines := strings.SplitAfter(o.String(), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "")
}

// Find returns the log entries in which a field has this value, oldest first.
func (o *Output) Find(field, value string) []Entry {
	var found []Entry
	for line := range strings.Lines(o.String()) {
		var entry Entry
		if json.Unmarshal([]byte(line), &entry) == nil && entry[field] == value {
			found = append(found, entry)
		}
	}
	return found
}
