package postgres

import (
	"bytes"
	"log/slog"
	"strings"
	"sync"
)

const tailLines = 8

// output passes a child's standard error to our log, and keeps the last lines to explain a failure.
type output struct {
	logger *slog.Logger

	mu      sync.Mutex
	partial []byte
	last    []string
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.partial = append(o.partial, data...)
	for {
		line, rest, complete := bytes.Cut(o.partial, []byte("\n"))
		if !complete {
			return len(data), nil
		}
		o.partial = rest
		o.record(strings.TrimSpace(string(line)))
	}
}

func (o *output) record(line string) {
	if line == "" {
		return
	}
	// The server survives these by restarting its backends, so nothing else would report them.
	if strings.HasPrefix(line, "PANIC:") || strings.Contains(line, "was terminated by signal") {
		o.logger.Error("the private Postgres crashed", "postgres", line)
	} else {
		o.logger.Debug("private Postgres", "postgres", line)
	}
	o.last = append(o.last, line)
	if len(o.last) > tailLines {
		o.last = o.last[1:]
	}
}

func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.last) == 0 {
		return "nothing"
	}
	return strings.Join(o.last, "; ")
}
