package document

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/isolate"
)

// Task is the name of Handler in the table given to isolate.Main.
const Task = "document"

// The limits of reading one file. The memory is beside that which the file itself is mapped into.
const (
	timeLimit   = 2 * time.Minute
	memoryLimit = 2 << 30
	outputLimit = 96 << 20
	// overrun is how far past the budget a reader may be when it finds that out.
	overrun = 1 << 20
)

// Handler is the child's side of an Opener.
func Handler() isolate.Handler {
	return func([]byte) (isolate.Serve, error) { return serve, nil }
}

func serve(asked isolate.Request) ([]byte, error) {
	var request Request
	if err := gob.NewDecoder(bytes.NewReader(asked.Body)).Decode(&request); err != nil {
		return nil, err
	}
	return isolate.WithMapped(asked.File, func(data []byte) ([]byte, error) {
		return json.Marshal(read(data, request, asked.Out))
	})
}

// Opener reads files in confined children. It is safe for concurrent use.
type Opener struct{ pool *isolate.Pool }

// Options configure an Opener.
type Options struct {
	// Slots is the number of files read at once, each of at most FileBytes.
	Slots     int
	FileBytes input.Size
	// Binary is the program that serves Task. The default is this one.
	Binary string
	Logger *slog.Logger
}

// NewOpener starts no child before the first file.
func NewOpener(o Options) (*Opener, error) {
	pool, err := isolate.NewPool(isolate.Options{
		Task: Task, Slots: o.Slots, Binary: o.Binary, Logger: o.Logger,
		Limits: isolate.Limits{Time: timeLimit, Memory: memoryLimit + int64(o.FileBytes), Output: outputLimit},
	})
	if err != nil {
		return nil, err
	}
	return &Opener{pool}, nil
}

// Close ends the children, and any reading under way.
func (o *Opener) Close() { o.pool.Close() }

// Open reads the file at path, and writes the bytes of its children to out. A file that ends the child is not opened,
// and its Result says why. An error is never the file's fault.
func (o *Opener) Open(ctx context.Context, path string, request Request, out io.Writer) (Result, error) {
	source, err := os.Open(path)
	if err != nil {
		return Result{}, err
	}
	defer source.Close()

	bounded := &boundedWriter{out: out, limit: request.Budget.Bytes + overrun}
	result, err := o.ask(ctx, source, request, bounded)
	if !isolate.IsFault(err) {
		return result, err
	}
	// Another child only tells the format.
	request.Skip, request.Budget.Bytes = causeOfFault(err), max(request.Budget.Bytes-bounded.written, 0)
	result, err = o.ask(ctx, source, request, io.Discard)
	if isolate.IsFault(err) || err == nil && len(result.Causes) == 0 {
		f := newFile(nil, request, io.Discard)
		f.notOpened("the file", request.Skip)
		return f.result(), nil
	}
	return result, err
}

func (o *Opener) ask(ctx context.Context, source *os.File, request Request, out io.Writer) (result Result, err error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(request); err != nil { // unlike JSON, it keeps a password's bytes
		return Result{}, err
	}
	answer, err := o.pool.Do(ctx, isolate.Request{Body: body.Bytes(), File: source, Out: out})
	if err != nil {
		return Result{}, err
	}
	if err := json.Unmarshal(answer, &result); err != nil {
		return Result{}, fmt.Errorf("decoding what a reader found: %w", err)
	}
	return result, nil
}

// causeOfFault leaves out what a crashed child printed, which may quote the file.
func causeOfFault(err error) Cause {
	if errors.Is(err, isolate.ErrCrashed) {
		err = isolate.ErrCrashed
	}
	return Cause("its reader was stopped: " + err.Error())
}

// boundedWriter keeps a child that has been taken over from filling the disk.
type boundedWriter struct {
	out            io.Writer
	written, limit int64
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	if w.written += int64(len(p)); w.written > w.limit {
		return 0, isolate.ErrOutput
	}
	return w.out.Write(p)
}
