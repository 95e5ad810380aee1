// Package witness speaks C2SP tlog-witness to a server that cosigns a checkpoint only if it extends the last.
//
// A witness is told the log's name, a size and hashes. An error holds nothing that the witness wrote but a size,
// and of its URL only the host, so it may be stored and shown.
package witness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/internal/platform/outbound"
)

const (
	timeout   = 15 * time.Second
	maxAnswer = 64 << 10
)

// Witness is one that the operator has named. So its address, unlike one that a user types, may be private.
type Witness struct {
	// URL is what /add-checkpoint is added to.
	URL *url.URL
	// Key is the text of Verifier.
	Key      string
	Verifier note.Verifier
}

// Name is the one in the witness's key.
func (w Witness) Name() string { return w.Verifier.Name() }

// Status is what the log says of a witness.
type Status struct {
	Name, Key string
	// Size is that of the last checkpoint that it cosigned, or 0.
	Size       int64
	CosignedAt *time.Time
	// Error is why it has not cosigned since, and Refused is set if it will not, rather than cannot.
	Error   string
	Refused bool
}

// RefusalError is an answer that asking again will not change.
type RefusalError string

func (e RefusalError) Error() string { return string(e) }

// ErrFork means that the witness holds another root for the size that it has seen.
const ErrFork RefusalError = "the witness refuses this log as a fork: it has cosigned another history, " +
	"so the log was rewritten, or restored from an older backup"

// SizeError means that the witness has seen a tree of another size than the one that the proof starts from.
type SizeError struct{ Size int64 }

func (e *SizeError) Error() string { return fmt.Sprintf("the witness has seen %d events", e.Size) }

// Add sends a checkpoint with the proof that it extends the tree of the size old.
// It returns the witness's signature lines, which the caller must verify.
func (w Witness) Add(ctx context.Context, old int64, proof []tlog.Hash, checkpoint []byte) ([]byte, error) {
	body := fmt.Appendf(nil, "old %d\n", old)
	for _, hash := range proof {
		body = fmt.Appendf(body, "%s\n", hash)
	}
	status, answer, err := w.post(ctx, fmt.Appendf(body, "\n%s", checkpoint))
	if err != nil {
		return nil, err
	}
	answered := strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))
	switch {
	case status == http.StatusOK:
		return answer, nil
	case status == http.StatusConflict:
		return nil, conflict(old, answer)
	case status == http.StatusUnprocessableEntity:
		return nil, ErrFork
	case status == http.StatusForbidden:
		return nil, RefusalError("the witness refuses this log: it does not know the log's name or its key (403). " +
			"Give its operator the key from GET /api/audit/key")
	case status == http.StatusNotFound:
		return nil, RefusalError("the witness refuses this log: it does not know the log's name, or the URL is wrong (404)")
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return nil, errors.New("the witness is not available: it answered " + answered)
	}
	return nil, RefusalError("the witness refuses the checkpoint, or the URL is wrong: it answered " + answered)
}

func conflict(old int64, answer []byte) error {
	size, err := strconv.ParseInt(strings.TrimSpace(string(answer)), 10, 64)
	switch {
	case err != nil || size < 0:
		return RefusalError("the witness refuses the checkpoint: it answered 409 without the size that it has seen")
	case size == old:
		// The sizes agree, so the roots do not.
		return ErrFork
	}
	return &SizeError{Size: size}
}

// post follows no redirect.
func (w Witness) post(ctx context.Context, body []byte) (status int, answer []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%s gave no answer in %v", w.URL.Host, timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL.JoinPath("add-checkpoint").String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, w.unreachable(ctx, err)
	}
	// The next call is a minute away, and a witness may close an idle connection just as it is used again.
	request.Close = true
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return 0, nil, w.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if answer, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer)); err != nil {
		return 0, nil, w.unreachable(ctx, err)
	}
	return response.StatusCode, answer, nil
}

func (w Witness) unreachable(ctx context.Context, err error) error {
	return fmt.Errorf("the witness cannot be reached: %w", outbound.Explain(ctx, w.URL.Host, err))
}
