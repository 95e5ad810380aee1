// Package compound opens a compound file, the container of the older Office formats, as a tree of storages and streams.
//
// Streams that overlap or loop end in an error, once they have given more bytes than the file has.
package compound

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/richardlehane/mscfb"
)

// Entry is a stream, or a storage of other entries. A nil Entry is one that is not there.
type Entry struct {
	// Name lacks the control character with which some names start.
	Name string
	// Path is the names from the root down to this entry, joined by slashes.
	Path     string
	Children []*Entry

	byName map[string]*Entry
	file   *mscfb.File
	// unread is how many more bytes the file's streams may give.
	unread *int64
	data   []byte
	err    error
}

// Is reports whether data starts as a compound file does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(signature)) }

// Open returns the root storage.
func Open(data []byte) (*Entry, error) {
	reader, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("its directory is damaged (%w)", err)
	}
	unread := int64(len(data))
	root := &Entry{file: reader.File[0], unread: &unread}
	// A storage is listed just before all that is below it, so the last entry seen at each depth is a parent.
	parents := []*Entry{root}
	for _, file := range reader.File[1:] {
		parents = parents[:min(len(file.Path)+1, len(parents))]
		parents = append(parents, parents[len(parents)-1].add(file))
	}
	return root, nil
}

func (e *Entry) add(file *mscfb.File) *Entry {
	child := &Entry{Name: file.Name, Path: strings.TrimPrefix(e.Path+"/"+file.Name, "/"), file: file, unread: e.unread}
	if e.byName == nil {
		e.byName = map[string]*Entry{}
	}
	e.byName[strings.ToUpper(file.Name)] = child
	e.Children = append(e.Children, child)
	return child
}

// Child finds an entry in any letter case, as Office does.
func (e *Entry) Child(name string) *Entry {
	if e == nil {
		return nil
	}
	return e.byName[strings.ToUpper(name)]
}

// Read returns a stream's bytes. With an error, it returns those before the damage.
func (e *Entry) Read() ([]byte, error) {
	if e == nil {
		return nil, errors.New("a stream is missing")
	}
	// The library's cost grows with the square of a single read.
	const step = 64 << 10
	for e.err == nil && int64(len(e.data)) < e.file.Size {
		size := min(step, e.file.Size-int64(len(e.data)))
		if size > *e.unread {
			return e.data, errors.New("its streams are longer than the file")
		}
		e.data = slices.Grow(e.data, int(size))
		n, err := io.ReadFull(e.file, e.data[len(e.data):][:size])
		e.data = e.data[:len(e.data)+n]
		*e.unread -= int64(n)
		if err != nil {
			e.err = fmt.Errorf("a stream is damaged or cut short (%w)", err)
		}
	}
	return e.data, e.err
}
