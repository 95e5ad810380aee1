package stix

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// surveyLines goes on after an object that had a line to itself, and counts the entries on the lines that follow.
// It reports false unless one of them is an object too: the body is then one object with something after it.
func surveyLines(s *jsonscan.Scanner, l Limits) (count int, ok bool, _ error) {
	count = 1
	var lastFault *jsonscan.SyntaxError
	var lastLine *lineReader
	for line, err := range jsonLines(s.Rest(), s.Position().Line, l) {
		if err != nil {
			return 0, false, err
		}
		count++
		if count > l.Objects {
			return 0, false, l.TooManyObjects()
		}
		first, _ := line.scanner.Peek() // the line is not blank
		lastFault, err = line.finish(line.scanner.Skip())
		if err != nil {
			return 0, false, err
		}
		ok, lastLine = ok || (first == '{' && lastFault == nil), line
		if !ok && count > MaxLeadingRejections {
			break
		}
	}
	if lastFault != nil && lastFault.CutShort && !lastLine.terminated {
		return 0, false, fault.Invalid("the body is cut short in line %d", lastLine.number)
	}
	return count, ok, nil
}

// lineEntries is [Entries] for one object a line. A line that is not JSON is rejected by itself.
func lineEntries(text io.Reader, l Limits, from int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		index := -1
		for line, err := range jsonLines(text, 1, l) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			index++
			if index < from {
				continue
			}
			entry, err := line.entry(l)
			entry.Index = index
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// jsonLines yields a reader at each line that is not blank. It holds no line, however long.
func jsonLines(text io.Reader, firstNumber int64, l Limits) iter.Seq2[*lineReader, error] {
	return func(yield func(*lineReader, error) bool) {
		buffered, scanner := bufio.NewReader(text), jsonscan.NewScanner(nil, l.Depth)
		for number := firstNumber; ; number++ {
			c, err := buffered.ReadByte()
			for err == nil && (c == ' ' || c == '\t' || c == '\r') {
				c, err = buffered.ReadByte()
			}
			if err != nil {
				if err != io.EOF {
					yield(nil, err)
				}
				return
			}
			if c == '\n' {
				continue
			}
			_ = buffered.UnreadByte() // it has just been read
			line := &lineReader{text: buffered, number: number, scanner: scanner}
			scanner.Reset(line)
			if !yield(line, nil) {
				return
			}
			if _, err := io.Copy(io.Discard, line); err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// lineReader reads up to the end of one line.
type lineReader struct {
	text    *bufio.Reader
	number  int64
	scanner *jsonscan.Scanner

	pending    []byte
	terminated bool
	err        error
}

func (r *lineReader) Read(p []byte) (int, error) {
	if len(r.pending) == 0 && r.err == nil {
		switch r.pending, r.err = r.text.ReadSlice('\n'); {
		case r.err == nil:
			r.terminated, r.err = true, io.EOF
		case errors.Is(r.err, bufio.ErrBufferFull):
			r.err = nil
		}
	}
	if len(r.pending) == 0 {
		return 0, r.err
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// finish takes the outcome of reading a value, and tells a fault of this line from one of the body.
func (r *lineReader) finish(err error) (*jsonscan.SyntaxError, error) {
	if err == nil {
		err = r.scanner.End()
	}
	syntax, ok := errors.AsType[*jsonscan.SyntaxError](err)
	switch {
	case !ok:
		return nil, err
	case syntax.TooDeep:
		return nil, fault.Invalid("the body is not valid JSON: %s in line %d", syntax.Problem, r.number)
	}
	return syntax, nil
}

func (r *lineReader) entry(l Limits) (Entry, error) {
	entry, err := readEntry(r.scanner, l.ObjectBytes)
	syntax, err := r.finish(err)
	if syntax != nil {
		entry = Entry{Rejection: &Rejection{NotAnObject, "it is not valid JSON: " + syntax.Problem}}
	}
	if entry.Rejection != nil {
		entry.Rejection.Message = fmt.Sprintf("line %d: %s", r.number, entry.Rejection.Message)
	}
	return entry, err
}
