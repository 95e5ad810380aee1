package poll

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/jsonscan"
	"github.com/custody/custody/internal/platform/outbound"
)

const sniffBytes = 512

// errShape says that an answer is JSON, but not what was asked for.
var errShape = errors.New("unexpected JSON")

// unlessWebPage goes by the content, since many servers call a plain list text/html.
func unlessWebPage(body io.Reader, wanted string) (io.Reader, error) {
	content := bufio.NewReader(body)
	head, err := content.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if strings.HasPrefix(http.DetectContentType(head), "text/html") {
		return nil, outbound.Failf("the server sent a web page, such as an error or a login page, instead of %s", wanted)
	}
	return content, nil
}

// scan gives read a scanner over a JSON answer, whose text is also written to kept.
func (s source) scan(body io.Reader, wanted string, kept io.Writer, read func(*jsonscan.Scanner) error) error {
	text, err := unlessWebPage(stix.Unpack(body, s.Limits), wanted)
	if err == nil {
		scanner := jsonscan.NewScanner(io.TeeReader(text, kept), s.Limits.Depth)
		if err = read(scanner); err == nil {
			err = scanner.End()
		}
	}
	if syntax, ok := errors.AsType[*jsonscan.SyntaxError](err); ok {
		return outbound.Failf("the answer is not %s: it is not valid JSON, or is cut short, at %v", wanted, syntax.At)
	}
	if errors.Is(err, errShape) {
		return outbound.Failf("the answer is JSON, but not %s", wanted)
	}
	if f, ok := errors.AsType[*outbound.Failure](err); ok {
		return f
	}
	if err != nil && fault.KindOf(err) != fault.KindInternal {
		return outbound.Failf("%s", fault.Message(err))
	}
	return err
}

// members reads an object, and refuses any other value.
func members(s *jsonscan.Scanner, member func(name string) error) error {
	if first, err := s.Peek(); err == nil && first != '{' {
		return errShape
	}
	return s.Object(member)
}

// items reads a list, which may be null, and refuses any other value.
func items(s *jsonscan.Scanner, item func() error) error {
	switch first, err := s.Peek(); {
	case err != nil:
		return err
	case first == 'n':
		return s.Skip()
	case first != '[':
		return errShape
	}
	return s.Array(item)
}

// scalar reads a short value as text, since servers send numbers and booleans with and without quotes.
func scalar(s *jsonscan.Scanner) (string, error) {
	value, _, err := s.Capture(16 << 10)
	if text, ok := value.Text(); ok || err != nil || string(value.Raw()) == "null" {
		return text, err
	}
	return string(value.Raw()), nil
}

// about says which of a source's files a failure concerns.
func about(name string, err error) error {
	f, ok := errors.AsType[*outbound.Failure](err)
	if !ok {
		return err
	}
	return &outbound.Failure{Message: fmt.Sprintf("%s: %s", name, f.Message), Status: f.Status, Pause: f.Pause}
}
