package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/platform/limiter"
)

// Marshal encodes a response body. Foreign JSON inside it stays as it was sent, lone surrogates included.
func Marshal(body any) ([]byte, error) { return json.Marshal(body, encoding) }

var encoding = json.JoinOptions(json.Deterministic(true), jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true))

// Send answers with what write produces. The first part is held back, so an early failure is
// an ordinary error. A later one breaks the connection: a cut answer must not look whole.
func (c *Call) Send(contentType string, write func(io.Writer) error) (Written, error) {
	return c.send(contentType, nil, write)
}

// send also takes the value that write encodes, if there is one, to count its memory.
func (c *Call) send(contentType string, held any, write func(io.Writer) error) (Written, error) {
	out := &bufferedWriter{call: c, contentType: contentType, pace: c.api.Capacity.pace, held: held}
	defer func() { out.heldRoom.Release() }()
	err := write(out)
	switch {
	case err == nil:
		_ = out.flush() // a client that has left needs no answer
	case out.flushed:
		if c.Request.Context().Err() == nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			c.api.Logger.Error("an answer was cut short", "error", err)
		}
		panic(http.ErrAbortHandler)
	}
	return Written{}, err
}

const (
	bufferBytes = 256 << 10
	// pieceBytes is how much of an answer is sent under one deadline.
	pieceBytes = 64 << 10
	// heavyBytes of text in many small values count as one large value.
	heavyBytes = 1 << 20
)

type bufferedWriter struct {
	call        *Call
	contentType string
	buffer      []byte
	flushed     bool
	pace        pace
	// held is what the answer is made of. If it is heavy, heldRoom stands for all its values.
	held     any
	heavy    bool
	heldRoom limiter.Permit
}

func (w *bufferedWriter) Write(p []byte) (int, error) {
	if !w.flushed && len(w.buffer)+len(p) <= bufferBytes {
		w.buffer = append(w.buffer, p...)
		return len(p), nil
	}
	if err := w.reserveHeld(); err != nil {
		return 0, err
	}
	room, err := w.reserveMemory(len(p))
	if err != nil {
		return 0, err
	}
	defer room.Release()
	if err := w.flush(); err != nil {
		return 0, err
	}
	return w.send(p)
}

// reserveHeld counts a heavy answer whole, before any of it is sent.
func (w *bufferedWriter) reserveHeld() (err error) {
	if w.flushed {
		return nil
	}
	if size := heldBytes(reflect.ValueOf(w.held)); size > heavyBytes {
		w.heldRoom, err = w.reserveMemory(size)
		w.heavy = true
	}
	return err
}

// reserveMemory counts a large value for as long as its reader keeps it in memory. It waits only when
// a refusal would cut an answer short. Exports have their own bound, and what was done is always answered.
func (w *bufferedWriter) reserveMemory(size int) (limiter.Permit, error) {
	switch c := w.call; {
	case size <= bufferBytes || w.heavy || c.route.Load == Export || c.route.Method != http.MethodGet:
		return limiter.Permit{}, nil
	case w.flushed:
		return c.api.Capacity.answers.Acquire(c, c.By.Tenant, int64(size))
	default:
		return c.api.Capacity.answers.TryAcquire(c.By.Tenant, int64(size))
	}
}

// send drops a client that reads too slowly, which would hold its answer's memory for ever.
func (w *bufferedWriter) send(p []byte) (sent int, err error) {
	defer w.call.writeBy(time.Time{})
	for piece := range slices.Chunk(p, pieceBytes) {
		n, err := w.pace.transfer(w.call.writeBy, w.call.Writer.Write, piece)
		sent += n
		if err != nil {
			return sent, err
		}
	}
	return sent, nil
}

func (w *bufferedWriter) flush() error {
	if w.flushed {
		return nil
	}
	w.flushed = true
	w.call.Writer.Header().Set("Content-Type", w.contentType)
	w.call.Writer.WriteHeader(w.call.Status)
	_, err := w.send(w.buffer)
	w.buffer = nil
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
		if _, err := c.send(c.api.dialect.mediaType(), out, func(w io.Writer) error {
			return json.MarshalWrite(w, out, encoding)
		}); err != nil {
			c.fail(fmt.Errorf("encode the response: %w", err))
		}
	}
}
