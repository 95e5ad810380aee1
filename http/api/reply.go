package api

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Marshal encodes a response body. Foreign JSON inside it stays as it was sent, lone surrogates included.
func Marshal(body any) ([]byte, error) { return json.Marshal(body, encoding) }

var encoding = json.JoinOptions(json.Deterministic(true), jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true))

// Lazy is JSON that is fetched only when the answer reaches it, so a long answer is never in memory whole.
type Lazy func() ([]byte, error)

// MarshalJSON implements [json.Marshaler].
func (l Lazy) MarshalJSON() ([]byte, error) { return l() }

// Send answers with what write produces. The first part is held back, so an early failure is
// an ordinary error. A later one breaks the connection: a cut answer must not look whole.
func (c *Call) Send(contentType string, write func(io.Writer) error) (Written, error) {
	out := &heldWriter{call: c, contentType: contentType}
	err := write(out)
	switch {
	case err == nil:
		_ = out.release() // a client that has left needs no answer
	case out.released:
		if c.Request.Context().Err() == nil {
			c.api.Logger.Error("an answer was cut short", "error", err)
		}
		panic(http.ErrAbortHandler)
	}
	return Written{}, err
}

const heldBytes = 256 << 10

type heldWriter struct {
	call        *Call
	contentType string
	held        []byte
	released    bool
}

func (w *heldWriter) Write(p []byte) (int, error) {
	if !w.released && len(w.held)+len(p) <= heldBytes {
		w.held = append(w.held, p...)
		return len(p), nil
	}
	if err := w.release(); err != nil {
		return 0, err
	}
	// Without this, a client that stops reading would hold its answer's memory for ever.
	control := http.NewResponseController(w.call.Writer)
	defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck // the connection may be gone
	_ = control.SetWriteDeadline(time.Now().Add(sendLimit + time.Duration(len(p)>>16)*time.Second))
	return w.call.Writer.Write(p)
}

func (w *heldWriter) release() error {
	if w.released {
		return nil
	}
	w.released = true
	w.call.Writer.Header().Set("Content-Type", w.contentType)
	w.call.Writer.WriteHeader(w.call.Status)
	_, err := w.call.Writer.Write(w.held)
	return err
}

// Answer sends another answer than the route's usual one. What the handler then returns is ignored.
func (c *Call) Answer(status int, out any) {
	c.Status = status
	c.reply(out)
	c.answered = true
}

func (c *Call) reply(out any) {
	if c.answered {
		return
	}
	switch out.(type) {
	case Written:
	case None:
		c.Writer.WriteHeader(c.Status)
	default:
		if _, err := c.Send(c.api.dialect.mediaType(), func(w io.Writer) error { return json.MarshalWrite(w, out, encoding) }); err != nil {
			c.fail(fmt.Errorf("encode the response: %w", err))
		}
	}
}
