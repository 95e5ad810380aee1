package detonate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/platform/truncate"
)

const (
	maxItems = 1000 // in each list
	maxText  = 4096 // bytes in each string
)

// findings gathers a Behaviour, and is what keeps its lists bounded and free of repeats, and its text fit to store.
type findings struct {
	Behaviour
	fileAt map[string]int
}

func newFindings(sandbox string) *findings {
	return &findings{
		Behaviour: Behaviour{
			Sandbox: sandbox, Processes: []Process{}, Files: []File{}, Connections: []Connection{},
			Domains: []string{}, Techniques: []string{}, Signatures: []string{}, Warnings: []string{},
		},
		fileAt: map[string]int{},
	}
}

// nothingDone says that the sample started no child, wrote no file and tried no address or name.
func (f *findings) nothingDone() bool {
	return len(f.Processes) <= 1 && len(f.Files)+len(f.Connections)+len(f.Domains) == 0
}

func (f *findings) process(p Process) {
	p.Image, p.CommandLine = storable(p.Image), storable(p.CommandLine)
	add(f, &f.Processes, p, "processes")
}

// file records a path once, with its hash if any sighting has one.
func (f *findings) file(file File) {
	file.Path = storable(file.Path)
	at, seen := f.fileAt[file.Path]
	switch {
	case file.Path == "":
	case !seen:
		if add(f, &f.Files, file, "files") {
			f.fileAt[file.Path] = len(f.Files) - 1
		}
	case file.SHA256 != "":
		f.Files[at] = file
	}
}

func (f *findings) connection(protocol, address string, port int) {
	address, _, _ = strings.Cut(address, "%") // a zone names an interface of the sandbox
	if ip := value.Parse(address); ip.Kind == value.IP && port >= 0 && port <= 65535 {
		add(f, &f.Connections, Connection{protocol, ip.Text, port}, "connections")
	}
}

// domain also keeps a name that is no domain, such as wpad: the sample did ask for it.
func (f *findings) domain(name string) {
	host := value.Parse(strings.TrimSuffix(strings.TrimSpace(name), "."))
	if host.Kind != value.IP && host.Text != "" {
		add(f, &f.Domains, storable(host.Text), "domains")
	}
}

func (f *findings) technique(id string) { add(f, &f.Techniques, id, "techniques") }

func (f *findings) signature(name string) {
	if name != "" {
		add(f, &f.Signatures, storable(name), "signatures")
	}
}

func (f *findings) warn(format string, args ...any) {
	if warning := storable(fmt.Sprintf(format, args...)); !slices.Contains(f.Warnings, warning) && len(f.Warnings) < maxItems {
		f.Warnings = append(f.Warnings, warning)
	}
}

// add appends item to one of f's lists, unless it is there already or the list is full.
func add[T comparable](f *findings, list *[]T, item T, what string) bool {
	switch {
	case slices.Contains(*list, item):
		return false
	case len(*list) == maxItems:
		f.warn("only the first %d %s are listed", maxItems, what)
		return false
	}
	*list = append(*list, item)
	return true
}

// storable returns text as valid UTF-8 without NUL, of at most maxText bytes, and sharing no memory with a longer text.
func storable(text string) string {
	valid := strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
	return strings.Clone(truncate.BytesWithEllipsis(valid, maxText))
}
