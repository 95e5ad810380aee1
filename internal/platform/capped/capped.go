// Package capped keeps the start of a stream of any length, in bounded memory.
package capped

// Buffer keeps the first Limit bytes written to it. It accepts and drops the rest, so a writer never fails or blocks.
type Buffer struct {
	Limit int

	data      []byte
	truncated bool
}

func (b *Buffer) Write(p []byte) (int, error) {
	n := min(len(p), b.Limit-len(b.data))
	b.data = append(b.data, p[:n]...)
	b.truncated = b.truncated || n < len(p)
	return len(p), nil
}

// Bytes returns what was kept, which the caller must not change.
func (b *Buffer) Bytes() []byte { return b.data }

// String returns what was kept. It may end within a character.
func (b *Buffer) String() string { return string(b.data) }

// Truncated reports whether anything was dropped.
func (b *Buffer) Truncated() bool { return b.truncated }
