package document

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/samples/archive"
)

// Limits bound what is unpacked from one upload.
type Limits struct {
	// FileBytes bounds each file, and Bytes all of them together.
	FileBytes, Bytes input.Size
	Members, Depth   int
}

// Request says how to read one file of an upload.
type Request struct {
	// Name never chooses a reader. It only names the content of a compressed file that records no name.
	Name      string
	Passwords []string
	Limits    Limits
	// Budget is what earlier files have left of the limits.
	Budget archive.Budget
	// Depth is 1 for the upload itself.
	Depth int
	// Skip, if set, is why the file's format is only to be told. SkipDocuments is the same for all but archives.
	Skip, SkipDocuments Cause
}

// Result is all that came of reading one file.
type Result struct {
	// Content is nil if no reader knows the format.
	Content  *Content
	Children []Child
	// Causes are those of the findings of [NotOpened]. Limit is the one among them that is a limit of the upload.
	Causes []Cause
	Limit  Cause
	// Passwords are those that the file gave, to try on its children too. Budget is what is left for theirs.
	Passwords []string
	Budget    archive.Budget
}

// Opened is a file that was read in this process. Its Content is zero if no reader knows the format.
type Opened struct {
	Content
	// Children are those that have bytes.
	Children  []Held
	Causes    []Cause
	Passwords []string
}

// Held is a child with its bytes.
type Held struct {
	Name string
	Data []byte
}

// Read reads a file in this process, which only a test should do: a server has an [Opener].
func Read(data []byte, passwords ...string) Opened {
	limits := Limits{FileBytes: 32 << 20, Bytes: 64 << 20, Members: 1000, Depth: 1}
	var out bytes.Buffer
	result := read(data, Request{Passwords: passwords, Limits: limits, Budget: limits.Budget(), Depth: 1}, &out)
	opened := Opened{Causes: result.Causes, Passwords: slices.Concat(passwords, result.Passwords)}
	if result.Content != nil {
		opened.Content = *result.Content
	}
	for _, child := range result.Children {
		if child.LeftOut == "" {
			opened.Children = append(opened.Children, Held{child.Name, out.Bytes()[child.Offset:][:child.Size]})
		}
	}
	return opened
}

// Budget is that of an upload of which nothing has been unpacked.
func (l Limits) Budget() archive.Budget {
	return archive.Budget{Members: l.Members, Bytes: int64(l.Bytes)}
}

// read gives the file to its reader, and the bytes of its children to out.
func read(data []byte, request Request, out io.Writer) Result {
	f := newFile(data, request, out)
	if err := f.readByFormat(); err != nil {
		f.notOpened("the file", err)
	}
	return f.result()
}

func newFile(data []byte, request Request, out io.Writer) *file {
	return &file{
		data: data, passwords: slices.Clone(request.Passwords), budget: &request.Budget, request: request, out: out,
		Content: Content{
			Facts: map[string]string{}, Links: []string{}, Findings: []Finding{}, Macros: []Macro{}, Warnings: []string{},
		},
	}
}

// readByFormat outlives a parser's panic, so that what was found before it is kept.
func (f *file) readByFormat() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: its parser failed: %v", Damaged, cause)
		}
	}()
	for _, r := range readers() {
		if !r.detect(f.data) {
			continue
		}
		f.Format = r.format
		switch {
		case f.request.Skip != "":
			return f.request.Skip
		case f.request.SkipDocuments != "" && r.format != FormatArchive:
			return f.request.SkipDocuments
		}
		return r.read(f)
	}
	return unreadFormat(f.data)
}

func (f *file) result() Result {
	f.bound()
	result := Result{Children: f.children, Causes: f.causes, Limit: f.limit, Budget: *f.budget}
	for _, word := range f.passwords {
		known := slices.Contains(f.request.Passwords, word) || slices.Contains(result.Passwords, word)
		if !known && len(result.Passwords) < maxToTry && utf8.ValidString(word) {
			result.Passwords = append(result.Passwords, word)
		}
	}
	if f.Format == "" && len(f.Findings) > 0 {
		f.Format = FormatUnknown
	}
	if f.Format != "" {
		result.Content = &f.Content
	}
	return result
}
