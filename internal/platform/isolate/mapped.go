package isolate

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// WithMapped maps a request's file rather than reading it, so that a large one leaves no heap behind.
// The bytes cannot be changed, and hold only during the call.
func WithMapped(file *os.File, use func([]byte) ([]byte, error)) ([]byte, error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("only a regular file can be analysed, and this one has mode %s", info.Mode())
	case info.Size() == 0:
		return use(nil)
	}
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("mapping a file of %d bytes within the memory limit: %w", info.Size(), err)
	}
	defer func() { _ = unix.Munmap(data) }() // it fails only for what was never mapped
	return use(data)
}
