package poll

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

// What one fetch takes, so that a long history arrives in steps of which a failure undoes only the last.
const (
	batchBytes   = 128 * input.MiB
	batchAnswers = 2000
	batchTime    = 10 * time.Minute
	// sampleAnswers and sampleTime take the place of those two in a preview.
	sampleAnswers = 5
	sampleTime    = 10 * time.Second
)

// batch gathers many answers into one JSON list, in a file that has no name and so outlives no crash.
type batch struct {
	file   *os.File
	writer *bufio.Writer
	// written is all that is in the file, and kept what ended with an answer that was kept.
	written, kept extent
	most          extent
	answersLeft   int
	until         time.Time
}

type extent struct {
	bytes   input.Size
	entries int
}

func newBatch(s source) (*batch, error) {
	file, err := os.CreateTemp("", "custody-poll-")
	if err != nil {
		return nil, fmt.Errorf("make room for a poll: %w", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	b := &batch{
		file: file, writer: bufio.NewWriterSize(file, 64<<10), answersLeft: batchAnswers, until: time.Now().Add(batchTime),
		// Half leaves room for the attributes of MISP that give two objects.
		most: extent{bytes: min(batchBytes, s.Limits.BodyBytes/2), entries: s.Limits.Objects / 2},
	}
	if s.Sample {
		b.answersLeft, b.until = sampleAnswers, time.Now().Add(sampleTime)
	}
	return b, nil
}

// item starts the list's next item, which is then written to the batch.
func (b *batch) item() error {
	if b.written.bytes == 0 {
		return nil
	}
	_, err := b.Write([]byte(",\n"))
	return err
}

func (b *batch) Write(p []byte) (int, error) {
	n, err := b.writer.Write(p)
	b.written.bytes += input.Size(n)
	return n, err
}

// keep ends an answer that holds so many entries, and reports whether it fits. The first always does.
// Once one does not, the batch leaves it out and takes no more.
func (b *batch) keep(entries int) bool {
	b.written.entries += entries
	b.answersLeft--
	over := b.written.bytes > b.most.bytes || b.written.entries > b.most.entries
	if b.kept.bytes > 0 && (over || b.answersLeft < 0 || time.Now().After(b.until)) {
		return false
	}
	b.kept = b.written
	return true
}

// finish returns the list of what was kept, or nil if that is nothing or the fetch has failed.
func (b *batch) finish(failure error) (io.ReadCloser, error) {
	if failure == nil {
		failure = b.writer.Flush()
	}
	if failure != nil || b.kept.bytes == 0 {
		b.file.Close()
		return nil, failure
	}
	list := io.MultiReader(strings.NewReader("["), io.NewSectionReader(b.file, 0, int64(b.kept.bytes)), strings.NewReader("]"))
	return struct {
		io.Reader
		io.Closer
	}{list, b.file}, nil
}
