package features

import (
	"bufio"
	"net/http"
	"strings"
)

// stream is an open connection for server-sent events.
type stream struct {
	*world
	header http.Header
	lines  *bufio.Scanner
	close  func() error
}

type message struct {
	id   string
	data value
}

// follow opens a stream, after the message with this id if one is given.
func (w *world) follow(by *caller, path, after string) *stream {
	answer, err := by.With("Last-Event-ID", after).Open(w.ctx, http.MethodGet, path, nil) //nolint:bodyclose // it is closed when the scenario ends
	w.must(err)
	w.later(answer.Body.Close)
	w.require(answer.StatusCode == http.StatusOK, "%s answered %s", path, answer.Status)
	w.require(strings.HasPrefix(answer.Header.Get("Content-Type"), "text/event-stream"), "%s is not an event stream: %v", path, answer.Header)
	w.require(!answer.Uncompressed, "%s was compressed", path)
	lines := bufio.NewScanner(answer.Body)
	lines.Buffer(nil, 64<<20) // a report's sections are one line
	return &stream{world: w, header: answer.Header, lines: lines, close: answer.Body.Close}
}

// next waits for a message, and reports false once the server has closed the stream.
func (s *stream) next() (m message, more bool) {
	for s.lines.Scan() {
		field, text, _ := strings.Cut(s.lines.Text(), ":")
		text = strings.TrimPrefix(text, " ")
		s.require(field != "event", "a message has the event name %q, which hides it from onmessage", text)
		switch {
		case field == "id":
			m.id = text
		case field == "data":
			var err error
			m.data, err = parse([]byte(text))
			s.must(err)
		case s.lines.Text() == "" && m.data.raw != nil:
			s.require(m.id != "", "a message has no id: %s", m.data)
			return m, true
		}
	}
	s.must(s.lines.Err())
	return m, false
}

// until waits for the first message that is wanted.
func (s *stream) until(wanted func(data value) bool) message {
	for {
		m, more := s.next()
		s.require(more, "the stream ended before the message that was awaited")
		if wanted(m.data) {
			return m
		}
	}
}

func (s *stream) rest() (messages []message) {
	for m, more := s.next(); more; m, more = s.next() {
		messages = append(messages, m)
	}
	return messages
}
