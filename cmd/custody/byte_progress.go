package main

import "sync"

// byteProgress is a progress bar of the bytes written to it. Another goroutine may write, even after finish.
type byteProgress struct {
	mutex       sync.Mutex
	bar         *progress
	done, total int64
}

// newByteProgress takes a total of 0 as unknown.
func newByteProgress(doing string, total int64) *byteProgress {
	return &byteProgress{bar: newProgress(doing, bytesUnit), total: total}
}

func (m *byteProgress) Write(p []byte) (int, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done += int64(len(p))
	if m.bar != nil {
		m.bar.set(m.done, m.total)
	}
	return len(p), nil
}

func (m *byteProgress) finish() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.bar.finish()
	m.bar = nil
}
