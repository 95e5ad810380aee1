package yara

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/custody/custody/internal/platform/input"
)

// Source is a rule file with the text of each file that it includes in the place of the directive.
type Source struct {
	Text string
	// Included names those files, however deep.
	Included []string

	name    string
	origins []origin
}

// origin says where the lines of a source come from, starting at one.
type origin struct {
	from int
	file string
	// line is in that file. Through is the line of the outermost include, and 0 in the source's own file.
	line, through int
}

// ErrTooLarge says that a source has outgrown its limit.
var ErrTooLarge = errors.New("the text is too large")

// Expand reads a rule file and all that it includes, each once, as UTF-8 with LF line ends. Names have forward
// slashes, and read decides which can be reached. An include that cannot be read is a [Diagnostic].
func Expand(name string, read func(name string) ([]byte, error), limit int) (Source, error) {
	content, err := read(name)
	if err != nil {
		return Source{}, err
	}
	x := expansion{Source: Source{name: name}, read: read, limit: limit, lines: 1, seen: map[string]bool{name: true}}
	err = x.add(name, content, 0)
	x.Text = x.text.String()
	return x.Source, err
}

// Locate turns a diagnostic of the text into one of the file.
func (s Source) Locate(d Diagnostic) Diagnostic {
	for _, o := range slices.Backward(s.origins) {
		if o.from <= d.Line {
			return o.diagnostic(o.line+d.Line-o.from, d.Message)
		}
	}
	return d
}

func (o origin) diagnostic(line int, message string) Diagnostic {
	if o.through == 0 {
		return Diagnostic{line, message}
	}
	return Diagnostic{o.through, fmt.Sprintf("in %s, line %d: %s", o.file, line, message)}
}

type expansion struct {
	Source
	read         func(string) ([]byte, error)
	seen         map[string]bool
	text         strings.Builder
	limit, lines int
}

func (x *expansion) add(name string, content []byte, through int) error {
	decoded, err := io.ReadAll(input.Decode(bytes.NewReader(content)))
	if err != nil {
		return err
	}
	if x.limit -= len(decoded); x.limit < 0 {
		return ErrTooLarge
	}
	text, done := strings.ReplaceAll(string(decoded), "\r\n", "\n"), 0
	at := origin{file: name, line: 1, through: through}
	for _, directive := range outlineOf(text).includes {
		at.line += x.write(at, text[done:directive.start])
		if err := x.include(at, directive.path); err != nil {
			return err
		}
		at.line += strings.Count(text[directive.start:directive.end], "\n")
		done = directive.end
	}
	x.write(at, text[done:])
	return nil
}

func (x *expansion) include(at origin, written string) error {
	name := path.Clean(written)
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(at.file), name)
	}
	if x.seen[name] {
		return nil
	}
	content, err := x.read(name)
	if err != nil {
		return at.diagnostic(at.line, fmt.Sprintf("cannot include %.200q: %v", written, err))
	}
	x.seen[name], x.Included = true, append(x.Included, name)
	through := at.through
	if through == 0 {
		through = at.line
	}
	err = x.add(name, content, through)
	// The file may end in a comment.
	x.text.WriteByte('\n')
	x.lines++
	return err
}

// write returns the number of lines that it has ended.
func (x *expansion) write(at origin, text string) int {
	at.from = x.lines
	x.origins = append(x.origins, at)
	x.text.WriteString(text)
	ended := strings.Count(text, "\n")
	x.lines += ended
	return ended
}
