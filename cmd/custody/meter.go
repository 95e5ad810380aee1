package main

import "sync"

// meter is a progress bar of the bytes written to it. Another goroutine may write, even after finish.
type meter struct {
	mutex       sync.Mutex
	bar         *progress
	done, total int64
}

// newMeter takes a total of 0 as unknown.
func newMeter(doing string, total int64) *meter {
	return &meter{bar: newProgress(doing, bytesUnit), total: total}
}

func (m *meter) Write(p []byte) (int, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.done += int64(len(p)); m.bar != nil {
		m.bar.set(m.done, m.total)
	}
	return len(p), nil
}

func (m *meter) finish() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.bar.finish()
	m.bar = nil
}
