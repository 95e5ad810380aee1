package static

import (
	"encoding/json"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/custody/custody/internal/platform/isolate"
	"github.com/custody/custody/internal/samples/static/capa"
)

// Task is the name of Handler in the table given to isolate.Main.
const Task = "static"

// Handler is the child's side of an Analyser.
func Handler() isolate.Handler {
	return func(setup []byte) (isolate.Serve, error) {
		var rules capa.Rules
		if err := rules.UnmarshalBinary(setup); err != nil {
			return nil, fmt.Errorf("decoding the capa rules: %w", err)
		}
		return func(request isolate.Request) ([]byte, error) {
			return withMappedFile(request.File, func(data []byte) ([]byte, error) {
				report := examine(data, depth(request.Body), &rules)
				return json.Marshal(childReply{Report: report, Sketches: report.Sketches})
			})
		}, nil
	}
}

// withMappedFile maps the file rather than reading it, so that a large one leaves no heap behind.
func withMappedFile(file *os.File, use func([]byte) ([]byte, error)) ([]byte, error) {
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
